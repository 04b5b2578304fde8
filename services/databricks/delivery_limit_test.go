package databricks

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jarcoal/httpmock"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// A replacement disables its predecessor a moment before it is created, and a listing may not show that yet.
func TestThrottlingIsTakenForTheLimitOnlyIfItsHoldersReadAsEnabled(t *testing.T) {
	entry := func(id, status string) string {
		return fmt.Sprintf(`{"config_id": %q, "log_type": "AUDIT_LOGS", "status": %q}`, id, status)
	}
	for status, class := range map[string]transport.Class{statusEnabled: transport.Refused, statusDisabled: transport.Passing} {
		c, mock := mocked()
		answer := func(path, body string) {
			mock.RegisterResponder(http.MethodGet, deliveriesURL+path, httpmock.NewStringResponder(200, body))
		}
		answer("", `{"log_delivery_configurations": [`+entry("other", statusEnabled)+`,`+entry("old", statusEnabled)+`]}`)
		answer("/other", `{"log_delivery_configuration": `+entry("other", statusEnabled)+`}`)
		answer("/old", `{"log_delivery_configuration": `+entry("old", status)+`}`)

		guard := &limitGuard{op: &operation{Entry: &once.Entry{}, Client: c}, subject: delivery{Account: "acct", LogType: auditLogs}}
		err := guard.send(t.Context(), statusEnabled, func() error { return transport.Errorf(transport.Passing, "slow down") })
		if transport.ClassOf(err) != class || strings.Contains(err.Error(), "at the limit") != (status == statusEnabled) {
			t.Errorf("with the old one %s: class %d: %v", status, transport.ClassOf(err), err)
		}
	}
}
