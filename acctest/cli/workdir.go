// Package cli runs a real Terraform or OpenTofu on a built provider, cut off from the user's own
// settings, credentials and registries.
package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Source is the provider's source address.
const Source = "holdfast/holdfast"

// Making a certificate for each plugin start costs more than the rest of a short run.
const noPluginTLS = "TF_DISABLE_PLUGIN_TLS=1"

// Tools are the programs that a working directory runs.
type Tools struct {
	// Terraform is the path of terraform or tofu.
	Terraform string
	// Providers maps a source address to the folder that holds its binary.
	Providers map[string]string
}

// FindTerraform returns TF_ACC_TERRAFORM_PATH, or else terraform or tofu from PATH.
func FindTerraform() (string, error) {
	for _, name := range []string{os.Getenv("TF_ACC_TERRAFORM_PATH"), "terraform", "tofu"} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", errors.New("neither terraform nor tofu is on PATH: install one, or use make, which fetches one")
}

// FromEnvironment returns the CLI and the built provider that make names to the commands it runs.
func FromEnvironment() (Tools, error) {
	folder := os.Getenv("HOLDFAST_PROVIDER_DIR")
	if folder == "" {
		return Tools{}, errors.New("HOLDFAST_PROVIDER_DIR must name the folder of the built provider; make sets it")
	}
	terraform, err := FindTerraform()
	return Tools{Terraform: terraform, Providers: map[string]string{Source: folder}}, err
}

// Registry is the host that the CLI takes a short source address to have.
func (t Tools) Registry() string {
	if strings.Contains(filepath.Base(t.Terraform), "tofu") {
		return "registry.opentofu.org"
	}
	return "registry.terraform.io"
}

// Workdir is a root module with local state and a home folder of its own.
type Workdir struct {
	Dir  string
	Home string
	// Env is the CLI's whole environment. A later entry outranks an earlier one.
	Env []string

	terraform string
}

// NewWorkdir prepares an empty folder. The providers are development overrides, so it needs no init.
func (t Tools) NewWorkdir(dir string) (*Workdir, error) {
	w := &Workdir{Dir: dir, Home: filepath.Join(dir, ".home"), terraform: t.Terraform}
	w.Env = append(Isolation(w.Home),
		"PATH="+os.Getenv("PATH"),
		"TF_IN_AUTOMATION=1",
		noPluginTLS,
	)
	var overrides strings.Builder
	for source, folder := range t.Providers {
		fmt.Fprintf(&overrides, "    %q = %q\n", source, folder)
	}
	return w, w.Write(".home/.terraformrc", fmt.Sprintf("provider_installation {\n  dev_overrides {\n%s  }\n}\n", &overrides))
}

// Isolation is the environment that keeps a CLI and its providers to loopback and to a given home.
func Isolation(home string) []string {
	return []string{
		"HOME=" + home,
		"TF_CLI_CONFIG_FILE=" + filepath.Join(home, ".terraformrc"),
		"CHECKPOINT_DISABLE=1",
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

// Write puts a file in the working directory.
func (w *Workdir) Write(name, content string) error {
	path := filepath.Join(w.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

// ProviderConfig requires the provider, and configures it with the services' blocks.
func ProviderConfig(blocks ...string) string {
	var config strings.Builder
	fmt.Fprintf(&config, "terraform {\n  required_providers {\n    holdfast = { source = %q }\n  }\n}\n\nprovider \"holdfast\" {\n", Source)
	for _, block := range blocks {
		for line := range strings.Lines(strings.TrimSpace(block) + "\n") {
			config.WriteString("  " + line)
		}
	}
	return config.String() + "}\n"
}
