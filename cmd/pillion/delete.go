package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"pillion/agent"
	"pillion/internal/store"
)

func deleteCommand() *cobra.Command {
	var days uint16
	var yes bool
	cmd := &cobra.Command{
		Use:   "delete TASK… | --older-than DAYS",
		Short: "Delete tasks for good, with their subtasks, audit trail and undo data",
		Args: func(cmd *cobra.Command, ids []string) error {
			if cmd.Flags().Changed("older-than") == (len(ids) > 0) {
				return errors.New("give either the ids of tasks or --older-than")
			}
			return nil
		},
		RunE: withAgent(func(cmd *cobra.Command, ids []string, a *agent.Agent) (err error) {
			if len(ids) == 0 {
				if ids, err = unusedSince(a, time.Now().AddDate(0, 0, -int(days))); err != nil {
					return err
				}
			}
			if len(ids) == 0 {
				fmt.Fprintln(os.Stderr, "No task is that old.")
				return nil
			}
			slices.Sort(ids)
			ids = slices.Compact(ids)
			deleted, err := a.Delete(cmd.Context(), ids, newConfirmer(yes))
			gone := slices.DeleteFunc(deleted, func(id string) bool { _, named := slices.BinarySearch(ids, id); return !named })
			fmt.Fprintf(os.Stderr, "Deleted %d of %d.\n", len(gone), len(ids))
			if err == nil && len(gone) == 0 {
				return errReported
			}
			return err
		}),
	}
	cmd.Flags().Uint16Var(&days, "older-than", 0, "every task, of any folder, that has not been used for this many `days`")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "delete them without asking")
	return cmd
}

func unusedSince(a *agent.Agent, limit time.Time) (ids []string, err error) {
	tasks, err := a.Tasks(store.TaskFilter{})
	for _, task := range tasks {
		if task.Updated < limit.UnixMilli() {
			ids = append(ids, task.ID)
		}
	}
	return ids, err
}
