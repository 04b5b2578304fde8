package ddcloud

import (
	"cmp"
	"slices"

	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

// AddServers makes servers that have no backup.
func (a *API) AddServers(ids ...string) *API {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, id := range ids {
		if a.servers[id] == nil {
			a.servers[id] = &server{id: id}
			a.order = append(a.order, a.servers[id])
		}
	}
	return a
}

// DeleteServer takes its backup with it.
func (a *API) DeleteServer(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.servers, id)
	a.order = slices.DeleteFunc(a.order, func(s *server) bool { return s.id == id })
}

// Plant gives a server, which is made if need be, a backup that is someone else's.
func (a *API) Plant(id string, planted Backup) {
	planted.AssetID, planted.State, planted.foreign = cmp.Or(planted.AssetID, emulator.NewUUID()), cmp.Or(planted.State, "NORMAL"), true
	a.AddServers(id).with(id, func(s *server) { s.backup, s.pending = planted.clone(), nil })
	a.Edit(id, func(*Backup) {})
}

// Edit changes a server's backup, if it has one, as another user or an agent might. New clients get their IDs.
func (a *API) Edit(id string, edit func(*Backup)) {
	a.with(id, func(s *server) {
		if s.backup == nil {
			return
		}
		edit(s.backup)
		for i, c := range s.backup.Clients {
			s.backup.Clients[i] = c.identified()
		}
	})
}

// Disable takes a server's backup away, as another user might.
func (a *API) Disable(id string) { a.with(id, func(s *server) { s.backup, s.pending = nil, nil }) }

// Backup returns a copy of a server's backup, or nil.
func (a *API) Backup(id string) (copied *Backup) {
	a.with(id, func(s *server) { copied = s.backup.clone() })
	return copied
}

// Refuse answers every backup call for a server with one of the codes 540, 541 and 554. Zero ends that.
func (a *API) Refuse(id string, code int) { a.with(id, func(s *server) { s.refusal = code }) }

// FailNext names the states in which a server's next operations end. An empty one succeeds.
func (a *API) FailNext(id string, states ...string) {
	a.with(id, func(s *server) { s.failures = states })
}

// Hold keeps every operation pending until Release.
func (a *API) Hold() { a.setHeld(true) }

// Release ends a Hold.
func (a *API) Release() { a.setHeld(false) }

// Lost counts the clients that were removed while they held stored backups.
func (a *API) Lost() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.lost
}

func (a *API) setHeld(held bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, s := range a.order {
		a.advance(s)
	}
	a.held = held
}

func (a *API) with(id string, act func(*server)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.servers[id]; s != nil {
		a.advance(s)
		act(s)
	}
}
