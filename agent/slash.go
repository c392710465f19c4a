package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"pillion/internal/action"
	"pillion/internal/api"
	"pillion/internal/rules"
	"pillion/internal/store"
	"pillion/tools"
)

// slashCommand expands a message that begins with a command's name. Any other, such as a path, stays as typed.
func (e *enricher) slashCommand(ctx context.Context) error {
	line, ok := strings.CutPrefix(strings.TrimSpace(e.step.Text), "/")
	if !ok {
		return nil
	}
	name, arguments := cutWord(line)
	commands, _ := rules.Commands(e.Dirs, e.Workspace.Root())
	// Cline's workflows are called with their extension.
	if i := slices.IndexFunc(commands, func(command rules.Command) bool { return command.Name == strings.TrimSuffix(name, ".md") }); i >= 0 {
		return e.fileCommand(commands[i], arguments)
	}
	if !strings.Contains(name, ":") {
		return e.noSuchCommand(name)
	}
	if _, err := e.enterMode(ctx); err != nil {
		return err
	}
	for _, server := range e.catalog().Servers {
		for _, prompt := range server.Prompts {
			if name == server.Name+":"+prompt.Name {
				return e.promptCommand(ctx, server.Name, prompt, arguments)
			}
		}
	}
	return e.noSuchCommand(name)
}

func (e *enricher) noSuchCommand(name string) error {
	if name == "" || strings.ContainsAny(name, "/*") {
		return nil // a path or a comment
	}
	return e.notice("There is no command /" + word(name) + ", so the message goes as you typed it.")
}

func cutWord(text string) (first, rest string) {
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func (e *enricher) fileCommand(command rules.Command, arguments string) error {
	e.step.Expanded = e.mask(command.Expand(arguments))
	if command.Mode == "" {
		return nil
	}
	if err := e.checkMode(command.Mode); err != nil {
		return fmt.Errorf("the command /%s names a mode: %w", command.Name, err)
	}
	return e.task.update(func(task *store.Task) { task.Mode = command.Mode })
}

func (e *enricher) promptCommand(ctx context.Context, server string, prompt api.ServerPrompt, line string) error {
	result, err := e.gate(ctx, request{tool: "prompt", arguments: line,
		describe: func(context.Context, tools.Call) (action.Group, tools.Plan, error) {
			arguments, err := promptArguments(prompt, line)
			if err != nil {
				return action.GroupMCP, tools.Plan{}, err
			}
			plan, err := e.mcp.PlanPrompt(server, prompt.Name, arguments)
			return action.GroupMCP, plan, err
		},
	})
	if err != nil {
		return err
	}
	if result.Call.Status != api.CallCompleted {
		return fmt.Errorf("/%s:%s failed: %s", server, prompt.Name, strings.TrimPrefix(result.Call.Output, "Error: "))
	}
	e.step.Expanded, e.step.Images = result.Call.Output, append(e.step.Images, result.Images...)
	if len(prompt.Arguments) == 0 && line != "" {
		e.step.Expanded += "\n\n" + line
	}
	return nil
}

// promptArguments fills a prompt's arguments in order: a word or a "quoted phrase" each, and the rest for the last.
func promptArguments(prompt api.ServerPrompt, line string) (map[string]string, error) {
	values := map[string]string{}
	for i, argument := range prompt.Arguments {
		value := line
		if phrase, rest, closed := strings.Cut(strings.TrimPrefix(line, `"`), `"`); closed && line[0] == '"' && (rest == "" || i < len(prompt.Arguments)-1) {
			value, line = phrase, strings.TrimSpace(rest)
		} else if i < len(prompt.Arguments)-1 {
			value, line = cutWord(line)
		}
		if value != "" {
			values[argument.Name] = value
		} else if argument.Required {
			return nil, fmt.Errorf("%s is missing; the arguments are %s", argument.Name, promptHint(prompt))
		}
	}
	return values, nil
}

func promptHint(prompt api.ServerPrompt) string {
	var hints []string
	for _, argument := range prompt.Arguments {
		if argument.Required {
			hints = append(hints, "<"+argument.Name+">")
		} else {
			hints = append(hints, "["+argument.Name+"]")
		}
	}
	return strings.Join(hints, " ")
}
