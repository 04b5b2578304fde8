package tfe

import (
	"cmp"
	"time"

	gotfe "github.com/hashicorp/go-tfe"
)

// go-tfe's own models refer to each other in a circle, which its decoder follows without end if a
// reply does too. These have no circle, and tell a missing permission from a false one.

type run struct {
	ID        string           `jsonapi:"primary,runs"`
	Status    gotfe.RunStatus  `jsonapi:"attr,status"`
	Message   string           `jsonapi:"attr,message"`
	Source    gotfe.RunSource  `jsonapi:"attr,source"`
	IsDestroy bool             `jsonapi:"attr,is-destroy"`
	AutoApply bool             `jsonapi:"attr,auto-apply"`
	CreatedAt time.Time        `jsonapi:"attr,created-at,rfc3339"`
	Position  int              `jsonapi:"attr,position-in-queue"`
	Actions   gotfe.RunActions `jsonapi:"attr,actions"`
	Stamps    runStamps        `jsonapi:"attr,status-timestamps"`

	Variables []*gotfe.RunVariableAttr `jsonapi:"attr,variables"`

	Plan      *planPhase     `jsonapi:"relation,plan"`
	Apply     *applyPhase    `jsonapi:"relation,apply"`
	Workspace *workspaceName `jsonapi:"relation,workspace"`
}

type runStamps struct {
	Confirmed time.Time `jsonapi:"attr,confirmed-at,rfc3339"`
	Applying  time.Time `jsonapi:"attr,applying-at,rfc3339"`
	Applied   time.Time `jsonapi:"attr,applied-at,rfc3339"`
	// Finished is the end of a run that had nothing to apply.
	Finished time.Time `jsonapi:"attr,planned-and-finished-at,rfc3339"`
}

// succeededBefore is false if the server does not say when.
func (s runStamps) succeededBefore(moment time.Time) bool {
	at := cmp.Or(s.Applied, s.Finished)
	return !at.IsZero() && at.Before(moment)
}

// A phase that was not included in the reply has nothing but its ID.
type planPhase struct {
	ID           string `jsonapi:"primary,plans"`
	Status       string `jsonapi:"attr,status"`
	LogURL       string `jsonapi:"attr,log-read-url"`
	Additions    *int   `jsonapi:"attr,resource-additions"`
	Changes      *int   `jsonapi:"attr,resource-changes"`
	Destructions *int   `jsonapi:"attr,resource-destructions"`
}

type applyPhase struct {
	ID     string `jsonapi:"primary,applies"`
	Status string `jsonapi:"attr,status"`
	LogURL string `jsonapi:"attr,log-read-url"`
}

type workspaceName struct {
	ID           string        `jsonapi:"primary,workspaces"`
	Name         string        `jsonapi:"attr,name"`
	Organization *organization `jsonapi:"relation,organization"`
}

type workspace struct {
	ID            string          `jsonapi:"primary,workspaces"`
	Name          string          `jsonapi:"attr,name"`
	Locked        bool            `jsonapi:"attr,locked"`
	ResourceCount int             `jsonapi:"attr,resource-count"`
	Rights        workspaceRights `jsonapi:"attr,permissions"`

	Organization *organization `jsonapi:"relation,organization"`
	CurrentRun   *run          `jsonapi:"relation,current-run"`
	LockedBy     *lockHolder   `jsonapi:"polyrelation,locked-by"`
}

type workspaceRights struct {
	Queue *bool `jsonapi:"attr,can-queue-run"`
	Apply *bool `jsonapi:"attr,can-queue-apply"`
}

func denied(right *bool) bool { return right != nil && !*right }

type lockHolder struct {
	Run  *run
	User *user
	Team *team
}

type user struct {
	ID string `jsonapi:"primary,users"`
}

type team struct {
	ID string `jsonapi:"primary,teams"`
}

type organization struct {
	Name       string             `jsonapi:"primary,organizations"`
	ExternalID string             `jsonapi:"attr,external-id"`
	Rights     organizationRights `jsonapi:"attr,permissions"`
}

type organizationRights struct {
	CreateWorkspace *bool `jsonapi:"attr,can-create-workspace"`
}

func (o *organization) name() string {
	if o == nil {
		return ""
	}
	return o.Name
}

type taskStage struct {
	ID     string                `jsonapi:"primary,task-stages"`
	Stage  string                `jsonapi:"attr,stage"`
	Status gotfe.TaskStageStatus `jsonapi:"attr,status"`
}

// list is one page, in the shape that go-tfe fills.
type list[T any] struct {
	*gotfe.Pagination
	Items []*T
}
