package ddcloud

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
	emulated "github.com/holdfast/terraform-provider-holdfast/acctest/emulator/ddcloud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// bench joins keepers to an emulator with no network between them, so that minutes pass in fake time.
type bench struct {
	*emulated.API
	t      *testing.T
	ctx    context.Context
	server *emulator.Server
	client *client
}

func onBench(t *testing.T, options emulated.Options, test func(*bench)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		b := &bench{API: emulated.New(options).AddServers("s"), t: t, ctx: ctx}
		b.server = &emulator.Server{API: b.API}
		b.client = mocked(func(request *http.Request) (*http.Response, error) {
			reply := httptest.NewRecorder()
			b.server.ServeHTTP(reply, request)
			return reply.Result(), nil
		})
		b.client.username, b.client.password = emulated.Username, emulated.Password
		b.client.organizations = transport.Memo[string, string]{}
		test(b)
	})
}

func (b *bench) keeper() *keeper { return &keeper{api: b.client, server: "s"} }

func newEntry() *once.Entry {
	return once.NewEntry(new(once.Claims), new(schema.Resource).TestResourceData(), backupType, "server backup")
}

func (b *bench) create(plan string, clients ...clientSettings) error {
	k, g := b.keeper(), goal{plan: plan, clients: clients}
	k.lag = once.ShowsWithin
	if err := k.enable(b.ctx, newEntry(), g); err != nil {
		return err
	}
	return k.converge(b.ctx, g)
}

func (b *bench) update(plan string, clients ...clientSettings) error {
	k, g := b.keeper(), goal{plan: plan, clients: clients}
	b.succeeds(k.settle(b.ctx))
	for _, c := range k.seen.Clients {
		g.tracked = append(g.tracked, c.ID)
	}
	return k.converge(b.ctx, g)
}

func (b *bench) destroy() error { return b.keeper().dismantle(b.ctx, newEntry()) }

func (b *bench) startJob() {
	b.Edit("s", func(found *emulated.Backup) { found.Clients[0].Status, found.Clients[0].JobRunning = "Active", true })
}

func (b *bench) succeeds(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) fails(err error, says string) {
	b.t.Helper()
	if err == nil || !strings.Contains(err.Error()+strings.Join(once.AdviceIn(err), " "), says) || b.ctx.Err() != nil {
		b.t.Fatalf("want an error with %q before the deadline, got %v", says, err)
	}
}

func (b *bench) wrote(routes ...string) {
	b.t.Helper()
	if got := b.server.Writes(); !slices.Equal(got, routes) {
		b.t.Fatalf("wrote %q, want %q", got, routes)
	}
	b.server.ForgetCalls()
}
