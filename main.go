// Command terraform-provider-holdfast is the plugin that Terraform starts.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/holdfast/terraform-provider-holdfast/provider"
)

// version is stamped by the build.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "serve for a debugger, and print how to attach Terraform")
	showVersion := flag.Bool("version", false, "print the version and exit")
	flag.Parse()
	if *showVersion {
		fmt.Println(version)
		return
	}
	if !*debug {
		surviveSIGTERM()
		silenceUnreadLogs()
	}
	plugin.Serve(&plugin.ServeOpts{
		Debug:            *debug,
		ProviderAddr:     provider.Address,
		GRPCProviderFunc: func() tfprotov5.ProviderServer { return provider.NewServer(version) },
	})
}

// surviveSIGTERM leaves that signal to Terraform, which then stops the provider in good order. CI
// systems send it to the whole process group, and dying of it would lose the ID of every create in
// flight. The provider still exits once Terraform has.
func surviveSIGTERM() {
	parent := os.Getppid()
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	go func() {
		<-terminated
		for os.Getppid() == parent {
			time.Sleep(time.Second)
		}
		os.Exit(1)
	}()
}

// silenceUnreadLogs spares the SDK its trace of every request, which it writes, and Terraform parses
// and drops, even when no log was asked for.
func silenceUnreadLogs() {
	if os.Getenv("TF_LOG")+os.Getenv("TF_LOG_PROVIDER") != "" {
		return
	}
	for _, level := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_HELPER_SCHEMA"} {
		if os.Getenv(level) == "" {
			_ = os.Setenv(level, "OFF") // fails only for a malformed name
		}
	}
}
