package agent

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"pillion/internal/action"
	"pillion/internal/catalog"
	"pillion/internal/chat"
	"pillion/internal/config"
	"pillion/internal/plain"
	"pillion/internal/rules"
	"pillion/modes"
	"pillion/tools"
)

//go:embed prompts/conduct.md
var conductPrompt string

// prepare settles all that the next request depends on, and returns it without its messages.
// Its bytes change only when a mode, a rule, a catalog or the day does, so that providers can cache them.
func (r *runner) prepare(ctx context.Context) (chat.Request, error) {
	settings := r.Settings.Get()
	if err := r.connect(ctx, settings); err != nil {
		return chat.Request{}, err
	}
	mode, err := r.enterMode(ctx)
	if err != nil {
		return chat.Request{}, err
	}
	servers := r.presenter.Present(r.catalog(), catalog.Style{
		Native: settings.Value.MCP.Presentation == config.Native,
		// A quarter of a small window, at four characters a token.
		Budget: min(settings.Value.MCP.CatalogBudget, r.window()),
	})
	if err := r.askToGoOn(ctx, roundLimit(settings.Value.MaxRounds, mode, servers.Text != "")); err != nil {
		return chat.Request{}, err
	}
	instructions, err := r.instructions(mode)
	if err != nil {
		return chat.Request{}, err
	}
	return chat.Request{System: r.mask(instructions + "\n" + servers.Text), Functions: r.functions(mode, servers), CacheKey: "pillion-" + mode.Slug}, nil
}

// functions puts the tools that every mode has last, since a small model favours those that come first.
func (r *runner) functions(mode modes.Mode, servers catalog.Presentation) []chat.Function {
	var own, native, forMCP, always []chat.Function
	for _, tool := range r.offered(mode, servers.Text != "") {
		switch tool.Group {
		case action.GroupAlways:
			always = append(always, tool.Function)
		case action.GroupMCP:
			forMCP = append(forMCP, tool.Function)
		default:
			own = append(own, tool.Function)
		}
	}
	for _, function := range servers.Functions {
		function.Description, function.Schema = r.mask(function.Description), []byte(r.mask(string(function.Schema)))
		native = append(native, function)
	}
	return slices.Concat(own, native, forMCP, always)
}

func roundLimit(limits config.MaxRounds, mode modes.Mode, offersMCP bool) int {
	switch {
	case offersMCP:
		return limits.MCP
	case mode.Has(action.GroupCommand):
		return limits.Command
	}
	return limits.Default
}

func (r *runner) offered(mode modes.Mode, withMCP bool) []tools.Tool {
	return slices.DeleteFunc(slices.Clone(r.tools), func(tool tools.Tool) bool {
		return !mode.Has(tool.Group) || tool.Group == action.GroupMCP && !withMCP
	})
}

// instructions reads the rules once a turn for each mode.
func (r *runner) instructions(mode modes.Mode) (string, error) {
	if text, ok := r.prompts[mode.Slug]; ok {
		return text, nil
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n%s\n# Mode: %s\n", strings.TrimSpace(mode.Role), conductPrompt, mode.Slug)
	for _, part := range []string{mode.Instructions, mode.Limits()} {
		if part = strings.TrimSpace(part); part != "" {
			text.WriteString(part + "\n")
		}
	}
	text.WriteString(r.otherModes(mode))
	fmt.Fprintf(&text, "\n# Workspace\n%s on %s. Today is %s. Paths are relative to %s\n",
		strings.Join(r.Workspace.Roots(), " and "), runtime.GOOS, time.Now().Format(time.DateOnly), r.Workspace.Root())
	loaded, skipped := rules.Load(r.Dirs, r.Workspace.Root(), mode.Slug)
	for _, problem := range skipped {
		if err := r.notice("These rules were left out: " + problem.Error()); err != nil {
			return "", err
		}
	}
	for _, rule := range loaded {
		fmt.Fprintf(&text, "\n# Rules from %s\n%s\n", rule.Name, strings.TrimSpace(rule.Text))
	}
	r.prompts[mode.Slug] = text.String()
	return text.String(), nil
}

// otherModes says in full when to use each mode only where choosing among them is the job.
func (r *runner) otherModes(current modes.Mode) string {
	text := "\nOther modes, for switch_mode and new_task:\n"
	for _, mode := range r.Modes.All() {
		about := cmp.Or(mode.Description, mode.WhenToUse, mode.Name)
		if current.Has(action.GroupModes) {
			about = fmt.Sprintf("%s %v", cmp.Or(mode.WhenToUse, about), mode.Groups())
		}
		if mode.Slug != current.Slug {
			text += fmt.Sprintf("- %s: %s\n", mode.Slug, plain.Line(about, 500))
		}
	}
	return text
}
