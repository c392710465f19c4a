package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// steeringNames are the files and folders that steer git, an editor or an agent.
func steeringNames() []string {
	blocking := blockingNames()
	return append(blocking[:],
		".git", ".gitignore", ".gitattributes", ".gitmodules",
		".vscode", ".nvim.lua", ".nvimrc", ".exrc", ".lazy.lua",
		".pillion", ".roo", ".kilocode", ".cursor", ".mcphub", ".cline", ".codeium", ".clinerules",
		".roomodes", ".kilocodemodes", ".roorules", ".mcp.json", ".claude.json", "AGENTS.md",
		"mcp_settings.json", "cline_mcp_settings.json", "claude_desktop_config.json",
	)
}

func steers(name string) bool {
	return strings.HasPrefix(name, ".roorules-") || strings.HasPrefix(name, ".clinerules-") || strings.HasSuffix(name, ".code-workspace") ||
		slices.ContainsFunc(steeringNames(), func(other string) bool { return strings.EqualFold(name, other) })
}

// steeringTargets returns Pillion's own folders, what blocking files include, and where the links among the steering files lead:
// if AGENTS.md is a link to CLAUDE.md, a write to that changes the rules.
func (w *Workspace) steeringTargets() []string {
	targets := append(linkTargets(w.dirs.Config, 3), w.dirs.Config, w.dirs.State)
	for _, root := range w.roots {
		for _, dir := range lineage(RepositoryTop(root), root) {
			targets = append(targets, includedIn(dir)...)
		}
		for _, name := range steeringNames() {
			depth := 3
			if name == ".git" {
				depth = 0
			}
			targets = append(targets, linkTargets(filepath.Join(root, name), depth)...)
		}
	}
	return targets
}

func linkTargets(path string, depth int) (targets []string) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		targets = append(targets, Real(path))
	}
	if depth > 0 && checkFolder(path) == nil {
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if !entry.Type().IsRegular() {
				targets = append(targets, linkTargets(filepath.Join(path, entry.Name()), depth-1)...)
			}
		}
	}
	return targets
}
