package integration

import (
	"path/filepath"
	"testing"

	"pillion/internal/testkit"
)

func TestModesCommand(t *testing.T) {
	t.Parallel()
	s := testkit.NewSandbox(t)
	s.Write(".roomodes", `customModes:
  - {slug: docs, roleDefinition: r, groups: [read, [edit, {fileRegex: md$}]]}
  - {slug: typo, roleDefinition: r, groups: [raed]}
  - {slug: reviewer, roleDefinition: r, groups: [command]}
`)
	listed := s.Run("modes")
	contains(t, listed.Stdout, "reviewer        built-in  read  ", "docs            project   read edit  ")
	contains(t, listed.Stderr, `.roomodes:3: mode "typo" is skipped`, "reviewer is not used until you accept it")
	var modes []struct{ Slug, Limits, File string }
	s.RunJSON(&modes, "modes", "--json")
	equal(t, "modes", len(modes), 11)
	equal(t, "file", filepath.Base(modes[10].File), ".roomodes")
	contains(t, modes[10].Limits, "/md$/")
}
