package main

import (
	"context"
	"fmt"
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
		Use:   "run PROMPT",
		Short: "Run a task in the current folder",
		Long: "Run a task in the current folder. The answer goes to stdout and activity to stderr.\n" +
			"Questions are asked on the terminal; with no terminal, whatever would ask is denied.",
		Args: cobra.MinimumNArgs(1),
		RunE: withAgent(func(cmd *cobra.Command, args []string, a *agent.Agent) error {
			return run(cmd.Context(), a, choice, strings.Join(args, " "), asJSON)
		}),
	}
	cmd.Flags().StringVar(&choice.Mode, "mode", "", "the mode's `slug` (default code, or the task's)")
	cmd.Flags().StringVar(&choice.TaskID, "task", "", "the `id` of a task to continue")
	cmd.Flags().StringVar(&choice.Profile, "profile", "", "the `name` of a model in config.json's profiles")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print {taskId, status, text}")
	return cmd
}

func run(ctx context.Context, a *agent.Agent, choice api.TaskChoice, prompt string, asJSON bool) error {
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
	turn, err := a.Send(api.Message{TaskID: choice.TaskID, Mode: choice.Mode, Text: prompt}, screen)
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

// prepareRun reports faults in the config, and offers the set-up on a first run.
func prepareRun(ctx context.Context, a *agent.Agent, screen *terminal) error {
	state := a.State()
	for _, problem := range state.Problems {
		screen.line(styleWarning, config.Problem(problem).Error())
	}
	if !state.NeedsSetup || len(state.Profiles) > 0 {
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
