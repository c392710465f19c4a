package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pillion/internal/api"
	"pillion/internal/plain"
	"pillion/internal/secrets"
)

func secretCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "secret",
		Short: "Store secrets, to which config refers as ${credential:NAME}",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(secretSetCommand(), secretListCommand(), secretDeleteCommand())
	return cmd
}

func withVault(run func(ctx context.Context, args []string, vault *secrets.Vault) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		h, err := openHome()
		if err != nil {
			return err
		}
		return run(cmd.Context(), args, h.vault)
	}
}

func secretSetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "set NAME",
		Short: "Store or replace a secret; its value is asked for, or read from stdin",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || strings.Contains(args[0], "=") {
				return errors.New("give only the secret's name; its value goes on stdin, since a command line is seen by others and kept in history")
			}
			return nil
		},
		RunE: withVault(func(ctx context.Context, args []string, vault *secrets.Vault) error {
			value, err := readSecretValue(ctx, args[0])
			if err != nil {
				return err
			}
			if err := vault.Set(args[0], value); err != nil {
				return err
			}
			place, err := vault.Place(args[0])
			fmt.Fprintf(os.Stderr, "Stored in %s. Refer to it as ${credential:%s}.\n", plain.Exact(place), args[0])
			if len(value) < secrets.MinLength {
				fmt.Fprintf(os.Stderr, "It has under %d characters, so it cannot be masked in what a model sees.\n", secrets.MinLength)
			}
			return err
		}),
	}
}

func readSecretValue(ctx context.Context, name string) (string, error) {
	if isTerminal(os.Stdin) {
		answer, err := newTerminal().Ask(ctx, api.Prompt{Kind: api.PromptSecret, Title: "The value of " + name})
		return answer.Text, err
	}
	// The limit leaves room to see that a value is too long.
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)), 2*secrets.MaxSize))
	if line := strings.TrimSpace(string(data)); !strings.Contains(line, "\n") {
		return line, err
	}
	return string(data), err // a key file needs its last newline
}

func secretListCommand() *cobra.Command {
	type listed struct {
		Name  string `json:"name"`
		Place string `json:"place"`
	}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the names of secrets; a value is never shown",
		Args:  cobra.NoArgs,
		RunE: withVault(func(_ context.Context, _ []string, vault *secrets.Vault) error {
			names, err := vault.Names()
			if err != nil {
				return err
			}
			var items []listed
			for _, name := range names {
				// A secret that is deleted meanwhile is left out.
				if place, err := vault.Place(name); err == nil {
					items = append(items, listed{name, place})
				}
			}
			return printListing(items, asJSON, "NAME\tKEPT IN", func(item listed) []string { return []string{item.Name, item.Place} })
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return cmd
}

func secretDeleteCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "delete NAME",
		Short: "Delete a secret",
		Args:  cobra.ExactArgs(1),
		RunE:  withVault(func(_ context.Context, args []string, vault *secrets.Vault) error { return vault.Delete(args[0]) }),
	}
}
