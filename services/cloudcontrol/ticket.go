package cloudcontrol

import (
	"net/url"
	"strconv"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
)

// A client token starts a new request after 36 hours. This leaves an hour's margin.
const tokenLife = 35 * time.Hour

// ticket is what a later run needs in order to finish a create. It is kept as the provisional ID.
type ticket struct {
	// token is the client token, for as long as the service has not named the request.
	token      string
	request    string
	identifier string
	// vacant is set if a read before the create gave a clean "not found".
	vacant bool
	// lookedAt is when that read began, or else when the create did.
	lookedAt time.Time
}

func (t ticket) id() string {
	fields := url.Values{"at": {strconv.FormatInt(t.lookedAt.UnixMilli(), 10)}, "vacant": {strconv.FormatBool(t.vacant)}}
	for name, value := range map[string]string{"token": t.token, "request": t.request, "identifier": t.identifier} {
		if value != "" {
			fields.Set(name, value)
		}
	}
	return once.Provisional(fields.Encode())
}

func parseTicket(id string) (ticket, error) {
	clue, _ := once.Clue(id)
	fields, queryErr := url.ParseQuery(clue)
	at, timeErr := strconv.ParseInt(fields.Get("at"), 10, 64)
	if queryErr != nil || timeErr != nil || (fields.Get("token") == "" && fields.Get("request") == "") {
		return ticket{}, once.Damaged(id)
	}
	return ticket{
		token: fields.Get("token"), request: fields.Get("request"), identifier: fields.Get("identifier"),
		vacant: fields.Get("vacant") == "true", lookedAt: time.UnixMilli(at),
	}, nil
}
