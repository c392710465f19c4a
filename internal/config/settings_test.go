package config_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"pillion/internal/config"
)

func TestABadEntryIsReportedAndTheRestLoads(t *testing.T) {
	got := config.LiveSettings(dirsWith(t, `{
  "model": {"baseUrl": "http://127.0.0.1:1/v1", "name": "m"},
  "maxRounds": {"mcp": "7", "command": 3},
  "autoAprove": {},
  "autoApprove": {"enabled": true, "command": true, "deniedCommands": "rm"},
}`)).Get()
	want := []string{`config.json:3: "mcp" must be a whole number`, `config.json:4: unknown key "autoAprove"; the keys here are`, `config.json:5: "deniedCommands" must be a list`}
	if len(got.Problems) != len(want) {
		t.Fatalf("problems: %v", got.Problems)
	}
	for i, problem := range got.Problems {
		if !strings.Contains(problem.Error(), want[i]) {
			t.Errorf("problem %q lacks %q", problem, want[i])
		}
	}
	if model, err := config.ModelOf(got, config.DefaultProfile); err != nil || model.Name != "m" {
		t.Errorf("model %+v, %v", model, err)
	}
	if s := got.Value; s.MaxRounds != (config.MaxRounds{Default: 10, Command: 3, MCP: 50}) || !s.AutoApprove.Enabled || s.AutoApprove.Command {
		t.Errorf("settings %+v", s)
	}
}

func TestAFileThatStopsParsingKeepsItsLastGoodState(t *testing.T) {
	dirs := dirsWith(t, `{"maxRounds": {"mcp": 7}}`)
	live := config.LiveSettings(dirs)
	live.Get()
	write(t, dirs.SettingsFile(), `{"maxRounds": {"mcp": 8}}`)
	if got := live.Get().Value.MaxRounds.MCP; got != 8 {
		t.Errorf("a change of the same size in the same instant gave %d", got)
	}
	write(t, dirs.SettingsFile(), "{\n“maxRounds”: 1}")
	got := live.Get()
	if got.Value.MaxRounds.MCP != 8 || got.Broken == nil || !strings.Contains(got.Broken.Error(), ":2: ") || !strings.Contains(got.Broken.Error(), "straight quotes") {
		t.Errorf("got %+v", got)
	}
}

func TestAFaultyModelNeverFallsBackToTheEnvironment(t *testing.T) {
	t.Setenv("PILLION_MODEL", "cloud")
	t.Setenv("OPENAI_API_KEY", "key")
	for _, text := range []string{
		`{"model": {"name": "local",,}}`, `{"model": {"name": 1}}`, `{"model": "local"}`,
		`{"Model": {}}`, `{"modeProfile": {}}`, `{"modeProfiles": ["ask"]}`,
	} {
		model, err := config.ModelOf(config.LiveSettings(dirsWith(t, text)).Get(), config.DefaultProfile)
		if _, named := errors.AsType[config.Problem](err); !named {
			t.Errorf("%s gave %+v, %v", text, model, err)
		}
	}
}

func TestAFaultyModeProfileSparesTheOthers(t *testing.T) {
	got := config.LiveSettings(dirsWith(t, `{"modeProfiles": {"ask": "local", "code": ["local"]}}`)).Get()
	if _, err := config.ModelOf(got, got.Value.ModeProfiles["code"]); err == nil || got.Value.ModeProfiles["ask"] != "local" || len(got.Problems) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestADenyListIsNeverLost(t *testing.T) {
	for _, text := range []string{
		`{"autoApprove": {"command": true, "deniedCommands": ["git push"], "deniedCommands": ["rm"]}}`,
		`{"autoApprove": {"deniedCommands": ["git push"]}, "autoApprove": {"command": true, "deniedCommands": []}}`,
		`{"autoApprove": {"command": true}, "deniedCommands": ["git push"]}`,
		`{"autoApprove": {"command": true, "deniedCommands": ["rm -rf, git\u00a0push:*"]}}`,
	} {
		if auto := config.LiveSettings(dirsWith(t, text)).Get().Value.AutoApprove; auto.Command && !slices.Contains(auto.DeniedCommands, "git push") {
			t.Errorf("%s gave %+v", text, auto)
		}
	}
}

func TestWhatHasNoEffectIsReported(t *testing.T) {
	for text, want := range map[string]string{
		`{"autoApprove": {"allowedCommands": ["echo *"]}}`: "no wildcards",
		`{"maxRounds": {}, "maxRounds": {}}`:               "twice",
	} {
		if got := config.LiveSettings(dirsWith(t, text)).Get().Problems; len(got) != 1 || !strings.Contains(got[0].Message, want) {
			t.Errorf("%s gave %v", text, got)
		}
	}
}

func TestNoModelSaysWhatToSet(t *testing.T) {
	t.Setenv("PILLION_MODEL", "")
	dirs := dirsWith(t, "")
	_, err := config.ModelOf(config.LiveSettings(dirs).Get(), config.DefaultProfile)
	if !errors.Is(err, config.ErrNoModel) || !strings.Contains(err.Error(), dirs.SettingsFile()) || !strings.Contains(err.Error(), "PILLION_MODEL") {
		t.Errorf("got %v", err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "{\n\"maxRounds\": {\"mcp\": 7}\n}"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{"\ufeff" + clean, utf16, strings.ReplaceAll(clean, "\n", "\r\n"), clean + " // end"} {
		if got := config.LiveSettings(dirsWith(t, text)).Get(); got.Value.MaxRounds.MCP != 7 || len(got.Problems) > 0 {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}

func TestASyntaxErrorDoesNotQuoteTheValue(t *testing.T) {
	got := config.LiveSettings(dirsWith(t, `{"model": {"apiKey": sk-12345678}}`)).Get()
	if got.Broken == nil || strings.Contains(got.Broken.Error(), "12345678") {
		t.Errorf("got %v", got.Broken)
	}
}

func TestEndlessNestingIsRefused(t *testing.T) {
	for _, depth := range []int{199_000, 5_000_000} {
		got := config.LiveSettings(dirsWith(t, `{"modeProfiles":`+strings.Repeat("[", depth)+strings.Repeat("]", depth)+"}")).Get()
		if len(got.Problems) != 1 {
			t.Errorf("depth %d gave %v", depth, got.Problems)
		}
	}
}
