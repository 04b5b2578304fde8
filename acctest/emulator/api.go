// Package emulator serves an emulated API on loopback, records its calls and injects faults into
// them. The packages below it hold one stateful emulator for each API.
package emulator

import "net/http"

// API is one emulated service. It is safe for concurrent use.
type API interface {
	http.Handler
	// Route names a request, without changing anything.
	Route(request *http.Request, body []byte) Route
	// Throttle answers as the API does when it is called too often.
	Throttle(http.ResponseWriter, *http.Request)
	// Ledger lists the objects that exist, in the order in which they were made.
	Ledger() []Object
	// Settings is the service's block in a provider configuration that signs in to it at the URL.
	Settings(url string) string
}

// Route is a kind of call.
type Route struct {
	// Name is short and readable, as in "create job".
	Name  string
	Write bool
}

// Object is one remote object, as the emulator knows it to be.
type Object struct {
	// Type is the resource type that manages such objects, and ID the one that it has in state.
	Type string `json:"type"`
	ID   string `json:"id"`
	// Live is false for what stays listed but does nothing, such as a disabled log delivery.
	Live bool `json:"live"`
	// Foreign marks an object that was planted as someone else's.
	Foreign bool `json:"foreign"`
	// Summary is one short line of its name and status.
	Summary string `json:"summary"`
	// Writes counts the requests that changed it after it was made.
	Writes int `json:"writes"`
	// Via, if set, is another attribute by which an entry keeps the object from being an orphan.
	Via Link `json:"-"`
}

// Link is an attribute in state, with its value.
type Link struct{ Attribute, Value string }
