package agent

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"pillion/internal/api"
	"pillion/internal/config"
	"pillion/internal/plain"
	"pillion/internal/rules"
	"pillion/modes"
)

// LogFile returns Pillion's own log.
func LogFile(dirs config.Dirs) string { return filepath.Join(dirs.Logs(), "pillion.log") }

// State returns the modes, profiles, switches and config faults as they are now.
func (a *Agent) State() api.State {
	switches := a.Settings.Get().Value.AutoApprove
	state := api.State{
		Version: a.Version, Workspace: a.Workspace.Root(), Problems: a.Problems(),
		AutoApprove: api.AutoApprove{Enabled: switches.Enabled, MCP: switches.MCP, Edit: switches.Edit, Command: switches.Command, Modes: switches.Modes},
		Files: api.UserFiles{
			Settings: a.Dirs.SettingsFile(), MCP: a.Dirs.MCPFile(), Modes: a.Dirs.ModesFile(), Log: LogFile(a.Dirs), Outputs: a.Dirs.Outputs(),
		},
	}
	state.Profiles, state.NeedsSetup = a.Profiles()
	for _, mode := range a.Modes.All() {
		view := api.Mode{Slug: mode.Slug, Name: plain.Line(mode.Name, 60), Description: plain.Line(cmp.Or(mode.Description, mode.WhenToUse), 200)}
		for _, group := range mode.Groups() {
			view.Groups = append(view.Groups, string(group))
		}
		state.Modes = append(state.Modes, view)
	}
	return state
}

// Profiles returns the models that can be used, and whether the default one has yet to be chosen.
func (a *Agent) Profiles() (profiles []api.Profile, needsSetup bool) {
	settings := a.Settings.Get()
	for _, name := range settings.Value.Profiles() {
		if model, err := config.ModelOf(settings, name); err == nil {
			profiles = append(profiles, api.Profile{Name: name, Model: model.Name})
		} else if errors.Is(err, config.ErrNoModel) {
			needsSetup = true
		}
	}
	return profiles, needsSetup
}

// Problems returns the faults in all config and rules files.
func (a *Agent) Problems() []api.Problem {
	_, inRules := rules.Load(a.Dirs, a.Workspace.Root(), modes.Default)
	return append(a.ConfigProblems(), a.shownProblems(inRules)...)
}

// ConfigProblems is [Agent.Problems] without those in rules.
func (a *Agent) ConfigProblems() []api.Problem {
	_, inCommands := rules.Commands(a.Dirs, a.Workspace.Root())
	return a.shownProblems(slices.Concat(a.Settings.Get().Problems, a.Hub.Problems(), a.Modes.Problems(), inCommands))
}

func (a *Agent) shownProblems(found []config.Problem) (problems []api.Problem) {
	for _, problem := range found {
		problem.Message = plain.Exact(word(a.mask(problem.Message)))
		problems = append(problems, api.Problem(problem))
	}
	return problems
}

// ConfigFiles returns the files whose change may change [Agent.State] or [Agent.Servers].
func (a *Agent) ConfigFiles() []string {
	return slices.Concat([]string{a.Settings.Path()}, a.Hub.Files(), a.Modes.Files())
}

// SetAutoApprove sets one switch in the user's config.json.
func (a *Agent) SetAutoApprove(change api.Switch) error {
	if names := []string{"enabled", "mcp", "edit", "command", "modes"}; !slices.Contains(names, change.Name) {
		return usageError{fmt.Errorf("there is no switch %q; there are %v", change.Name, names)}
	}
	return a.Dirs.Patch(a.Dirs.SettingsFile(), func(draft *config.Draft) error { return draft.Set(change.On, "autoApprove", change.Name) })
}
