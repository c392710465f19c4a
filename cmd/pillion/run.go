package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"pillion/agent"
	"pillion/internal/api"
	"pillion/internal/config"
	"pillion/internal/plain"
	"pillion/internal/setup"
)

func runCommand() *cobra.Command {
	var choice api.TaskChoice
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "run PROMPT [-]",
		Short: "Run a task in the current folder",
		Long: "Run a task in the current folder. The answer goes to stdout and activity to stderr.\n" +
			"Questions are asked on the terminal; with no terminal, whatever would ask is denied.\n" +
			"With - as the last argument, stdin is attached to the prompt.",
		Args: cobra.MinimumNArgs(1),
		RunE: withAgent(func(cmd *cobra.Command, args []string, a *agent.Agent) error {
			message, err := messageOf(args)
			if err != nil {
				return err
			}
			return run(cmd.Context(), a, choice, message, asJSON)
		}),
	}
	cmd.Flags().StringVar(&choice.Mode, "mode", "", "the mode's `slug` (default code, or the task's)")
	cmd.Flags().StringVar(&choice.TaskID, "task", "", "the `id` of a task to continue")
	cmd.Flags().StringVar(&choice.Profile, "profile", "", "the `name` of a model in config.json's profiles")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print {taskId, status, text}")
	return cmd
}

// messageOf reads stdin only when told to, since a pipe that a script left open never ends.
func messageOf(args []string) (api.Message, error) {
	last := len(args) - 1
	if args[last] != "-" {
		if info, err := os.Stdin.Stat(); err == nil && (info.Mode()&os.ModeNamedPipe != 0 || info.Size() > 0) {
			fmt.Fprintln(os.Stderr, "stdin is not read; to attach it, end the arguments with -")
		}
		return api.Message{Text: strings.Join(args, " ")}, nil
	}
	input, err := io.ReadAll(io.LimitReader(os.Stdin, agent.MaxMessageSize+1))
	listenToKeyboard()
	if last == 0 {
		return api.Message{Text: string(input)}, err
	}
	attached := &api.Selection{StartLine: 1, EndLine: 1 + bytes.Count(bytes.TrimSuffix(input, []byte("\n")), []byte("\n")), Text: string(input)}
	return api.Message{Text: strings.Join(args[:last], " "), Selection: attached}, err
}

// listenToKeyboard replaces a pipe that has been read, so that a user who is watching can still be asked.
func listenToKeyboard() {
	if isTerminal(os.Stdin) || !isTerminal(os.Stderr) {
		return
	}
	if keyboard, err := os.OpenFile(keyboardPath, os.O_RDWR, 0); err == nil {
		os.Stdin = keyboard
	}
}

func run(ctx context.Context, a *agent.Agent, choice api.TaskChoice, message api.Message, asJSON bool) error {
	surviveClosedOutput()
	screen := newTerminal()
	screen.streamsAnswer = !asJSON && isTerminal(os.Stdout)
	if err := prepareRun(ctx, a, screen); err != nil {
		return err
	}
	if choice.Profile != "" {
		task, err := a.Configure(choice)
		if err != nil {
			return err
		}
		choice.TaskID = task.ID
	}
	message.TaskID, message.Mode = choice.TaskID, choice.Mode
	turn, err := a.Send(message, screen)
	if err != nil {
		return err
	}
	outcome := turn.Wait(ctx)
	screen.summarize(turn.Task())
	if asJSON {
		err = printJSON(outcome)
	} else if outcome.Status == api.TaskCompleted && !screen.streamsAnswer {
		_, err = fmt.Println(plain.Prose(outcome.Text))
	}
	if outcome.Status != api.TaskCompleted {
		return errReported
	}
	return err
}

// prepareRun reports faults in the config, and offers the set-up on a first run. The turn reports those in its rules.
func prepareRun(ctx context.Context, a *agent.Agent, screen *terminal) error {
	for _, problem := range a.ConfigProblems() {
		screen.line(styleWarning, config.Problem(problem).Error())
	}
	if profiles, needsSetup := a.Profiles(); !needsSetup || len(profiles) > 0 {
		return nil
	}
	answer, _ := screen.Ask(ctx, api.Prompt{Kind: api.PromptConfirm, Title: "No model is configured. Choose one now?"})
	if !answer.Approved {
		return ctx.Err()
	}
	summary, err := setup.Run(ctx, a.Dirs, a.Vault, a.Asker(screen))
	screen.line(stylePlain, plain.Prose(summary))
	return err
}
