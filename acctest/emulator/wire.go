package emulator

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

// WriteJSON sends a JSON reply. A content type that is already set is kept.
func WriteJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", cmp.Or(w.Header().Get("Content-Type"), "application/json"))
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}

// NewUUID returns a random UUID.
func NewUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // documented never to fail
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Mux is an http.ServeMux that also knows the route of each pattern. Its zero value is ready.
type Mux struct {
	patterns http.ServeMux
	routes   map[string]Route
}

// Read serves a pattern that changes nothing.
func (m *Mux) Read(pattern, name string, handler http.HandlerFunc) {
	m.handle(pattern, Route{Name: name}, handler)
}

// Write serves a pattern that may change something.
func (m *Mux) Write(pattern, name string, handler http.HandlerFunc) {
	m.handle(pattern, Route{Name: name, Write: true}, handler)
}

func (m *Mux) handle(pattern string, route Route, handler http.HandlerFunc) {
	if m.routes == nil {
		m.routes = map[string]Route{}
	}
	m.routes[pattern] = route
	m.patterns.Handle(pattern, handler)
}

// Route names a request by its pattern.
func (m *Mux) Route(request *http.Request, _ []byte) Route {
	_, pattern := m.patterns.Handler(request)
	return cmp.Or(m.routes[pattern], Route{Name: "unknown route", Write: request.Method != http.MethodGet})
}

func (m *Mux) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	m.patterns.ServeHTTP(w, request)
}
