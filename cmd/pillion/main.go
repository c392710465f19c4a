// Command pillion is a coding agent that runs as a language server, or on a terminal.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"pillion/agent"
	"pillion/internal/plain"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

func main() { os.Exit(execute()) }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// The first signal stops things in good order, and a second one at once.
	context.AfterFunc(ctx, stop)
	parsed := false
	root := rootCommand()
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		parsed = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return exitFailed
	}
	fmt.Fprintln(os.Stderr, "pillion:", plain.Prose(err.Error()))
	if !parsed || errors.Is(err, agent.ErrUsage) {
		fmt.Fprintf(os.Stderr, "See %q.\n", cmd.CommandPath()+" --help")
		return exitUsage
	}
	return exitFailed
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "pillion",
		Short:         "A coding agent for VS Code, Neovim and the terminal",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		runCommand(),
		serveCommand(),
		tasksCommand(),
		auditCommand(),
		undoCommand(),
		deleteCommand(),
		modesCommand(),
		secretCommand(),
		setupCommand(),
		doctorCommand(),
		mcpCommand(),
		trustCommand(),
		installCommand(),
	)
	return root
}

// version is what the Go toolchain stamped: a tag, or the commit's date and hash.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
