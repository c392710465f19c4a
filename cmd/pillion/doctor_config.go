package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pillion/agent"
	"pillion/internal/config"
	"pillion/internal/rules"
	"pillion/internal/workspace"
)

func checkConfig(a *agent.Agent, settings config.Settings) []finding {
	findings := slices.Concat(checkFiles(a), checkModeProfiles(a, settings), checkModeServers(a), checkUnreadFiles(a))
	if len(findings) == 0 {
		return []finding{{"config", a.Dirs.Config, verdictOK, "no fault here or in the project's files"}}
	}
	return findings
}

func checkFiles(a *agent.Agent) (findings []finding) {
	add := func(problem config.Problem) {
		found := finding{"config", problem.File, verdictFault, problem.Message}
		if problem.Line > 0 {
			found.Subject += fmt.Sprint(":", problem.Line)
		}
		if !slices.Contains(findings, found) {
			findings = append(findings, found)
		}
	}
	for _, problem := range a.Problems() {
		add(config.Problem(problem))
	}
	for _, mode := range a.Modes.All() {
		_, problems := rules.Load(a.Dirs, a.Workspace.Root(), mode.Slug)
		for _, problem := range problems {
			add(problem)
		}
	}
	return findings
}

func checkModeProfiles(a *agent.Agent, settings config.Settings) (findings []finding) {
	for _, mode := range slices.Sorted(maps.Keys(settings.ModeProfiles)) {
		if profile := settings.ModeProfiles[mode]; !slices.Contains(settings.Profiles(), profile) {
			findings = append(findings, finding{"config", a.Dirs.SettingsFile(), verdictFault, fmt.Sprintf(
				`"modeProfiles" gives %s the profile %q, which does not exist; use one of %s`, mode, profile, strings.Join(settings.Profiles(), ", "))})
		}
		// It may be a mode of another project.
		if _, err := a.Modes.Get(mode); err != nil {
			findings = append(findings, finding{"config", a.Dirs.SettingsFile(), verdictWarning, `in "modeProfiles": ` + err.Error()})
		}
	}
	return findings
}

// checkModeServers only warns, since the server may be another project's.
func checkModeServers(a *agent.Agent) (findings []finding) {
	for _, mode := range a.Modes.All() {
		for _, server := range mode.NamedServers() {
			if _, err := a.Hub.Server(server); err != nil {
				findings = append(findings, finding{"config", mode.File, verdictWarning, fmt.Sprintf("in the mode %s: %v", mode.Slug, err)})
			}
		}
	}
	return findings
}

// checkUnreadFiles names the files that look as if they had an effect.
func checkUnreadFiles(a *agent.Agent) (findings []finding) {
	unread := func(dir, name, cure string) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			findings = append(findings, finding{"config", filepath.Join(dir, name), verdictWarning, "not read; " + cure})
		}
	}
	root := a.Workspace.Root()
	project := filepath.Join(root, ".pillion")
	for _, dir := range []string{a.Dirs.Config, project} {
		unread(dir, "modes.yml", "name it modes.yaml")
		unread(dir, "mcp.jsonc", "name it mcp.json, which takes comments too")
	}
	unread(a.Dirs.Config, "config.jsonc", "name it config.json, which takes comments too")
	unread(project, "config.json", "a project cannot choose the model or auto-approval, so move its settings to "+a.Dirs.SettingsFile())
	if top := workspace.RepositoryTop(root); top != root {
		for _, name := range []string{".pillion/modes.yaml", ".roomodes", ".pillion/mcp.json", ".roo/mcp.json", ".mcp.json"} {
			unread(top, name, "modes and servers come from the workspace's own folder, so start Pillion in "+top)
		}
	}
	return findings
}
