package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Install sets the working directory up as a user's is: init installs the built provider, and any
// from the given plugin folders, and plugins talk over TLS. The configuration must be written first.
func (w *Workdir) Install(ctx context.Context, tools Tools, pluginFolders ...string) error {
	const name = "terraform-provider-holdfast"
	own := filepath.Join(w.Home, "plugins")
	release := filepath.Join(own, tools.Registry(), Source, "0.0.1", runtime.GOOS+"_"+runtime.GOARCH)
	if err := os.MkdirAll(release, 0o700); err != nil {
		return err
	}
	binary, err := os.ReadFile(filepath.Join(tools.Providers[Source], name))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(release, name+"_v0.0.1"), binary, 0o700); err != nil {
		return err
	}

	var mirrors strings.Builder
	for _, folder := range append(pluginFolders, own) {
		fmt.Fprintf(&mirrors, "  filesystem_mirror {\n    path = %q\n  }\n", folder)
	}
	if err := w.Write(".home/.terraformrc", fmt.Sprintf("provider_installation {\n%s}\n", &mirrors)); err != nil {
		return err
	}
	w.Env = slices.DeleteFunc(w.Env, func(setting string) bool { return setting == noPluginTLS })
	if result := w.Run(ctx, "init", "-no-color", "-input=false"); !result.OK() {
		return fmt.Errorf("init failed:\n%s", result.Output)
	}
	return nil
}
