package ddcloud

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

// InstallerPath is part of every download URL.
const InstallerPath = "/PCS/BackupClientInstallerDownload/"

// Backup is a server's backup service.
type Backup struct {
	AssetID, Plan, State string
	Clients              []Client

	foreign bool
	writes  int
}

// Client is one backup client.
type Client struct {
	ID, Type, Storage, Schedule string
	// Trigger is empty if there is no alert.
	Trigger string
	Emails  []string
	// Status is the agent's. Empty means Unregistered.
	Status      string
	DownloadURL string
	LastBackup  string
	SizeGB      int
	JobRunning  bool

	jobEndsAt time.Time
}

// Client returns the first client of a type, or nil.
func (b *Backup) Client(clientType string) *Client {
	return b.first(func(c Client) bool { return c.Type == clientType })
}

func (b *Backup) byID(id string) *Client { return b.first(func(c Client) bool { return c.ID == id }) }

func (b *Backup) first(wanted func(Client) bool) *Client {
	if at := slices.IndexFunc(b.Clients, wanted); at >= 0 {
		return &b.Clients[at]
	}
	return nil
}

func (b *Backup) clone() *Backup {
	if b == nil {
		return nil
	}
	copied := *b
	copied.Clients = slices.Clone(b.Clients)
	return &copied
}

// identified gives a client the values that the API chooses.
func (c Client) identified() Client {
	c.ID = cmp.Or(c.ID, emulator.NewUUID())
	c.DownloadURL = cmp.Or(c.DownloadURL, "https://backups.example.com"+InstallerPath+rand.Text())
	return c
}

type server struct {
	id      string
	backup  *Backup
	pending *operation
	// refusal is the code with which every backup call is refused, if any.
	refusal int
	// failures are the states in which the next operations end. Empty means success.
	failures []string
	// stale is what reads show until staleUntil.
	stale      *Backup
	staleUntil time.Time
}

type operation struct {
	endsAt time.Time
	polls  int
	finish func()
}

// begin starts an asynchronous write. Its effect is applied at the start or the end, as the options say.
func (a *API) begin(s *server, state string, effect func()) {
	a.touch(s)
	outcome, failure := "NORMAL", ""
	if a.options.StuckWhenFailed && failed(s.backup.State) {
		outcome = s.backup.State
	}
	if len(s.failures) > 0 {
		failure, s.failures = s.failures[0], s.failures[1:]
	}
	early := a.options.ShowEarly && state == "PENDING_CHANGE"
	if s.backup.State = state; early {
		effect()
	}
	s.pending = &operation{endsAt: time.Now().Add(a.options.Operation), polls: a.options.Polls, finish: func() {
		if s.backup.State = cmp.Or(failure, outcome); failure == "" && !early {
			effect()
		}
	}}
}

// touch comes before each change that a request makes.
func (a *API) touch(s *server) {
	if time.Now().After(s.staleUntil) {
		s.stale = s.backup.clone()
	}
	s.staleUntil = time.Now().Add(a.options.Lag)
	if s.backup != nil {
		s.backup.writes++
	}
}

func (s *server) shown() *Backup {
	if time.Now().Before(s.staleUntil) {
		return s.stale
	}
	return s.backup
}

// meet is advance for a call, which counts towards the end of the operation that it finds.
func (a *API) meet(s *server) {
	if a.advance(s); s.pending != nil {
		s.pending.polls--
	}
}

// advance ends whatever is due.
func (a *API) advance(s *server) {
	now := time.Now()
	if due := s.pending; due != nil && !a.held && due.polls <= 0 && !now.Before(due.endsAt) {
		s.pending = nil
		due.finish()
	}
	if s.backup == nil {
		return
	}
	for i, c := range s.backup.Clients {
		if !c.jobEndsAt.IsZero() && !now.Before(c.jobEndsAt) {
			s.backup.Clients[i].JobRunning, s.backup.Clients[i].jobEndsAt = false, time.Time{}
		}
	}
}

func failed(state string) bool {
	return slices.Contains([]string{"FAILED_ADD", "FAILED_CHANGE", "FAILED_DELETE", "REQUIRES_SUPPORT"}, state)
}
