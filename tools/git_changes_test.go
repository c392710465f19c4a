package tools

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"pillion/internal/testkit"
)

func (r *fileRig) git(args ...string) string {
	r.Helper()
	settings := []string{"-C", r.root, "-c", "user.name=Tester", "-c", "user.email=tester@example.com"}
	output, err := exec.Command(testkit.Tool(r, "git"), append(settings, args...)...).CombinedOutput()
	if err != nil {
		r.Fatalf("git %v: %s", args, output)
	}
	return strings.TrimSpace(string(output))
}

func (r *fileRig) commit(message string) {
	r.git("add", "-A")
	r.git("commit", "-qm", message)
}

func newGitRig(t *testing.T, files map[string]string) *fileRig {
	r := newFileRig(t, files)
	r.git("init", "-q", "-b", "main")
	r.commit("start")
	return r
}

func TestGitChanges(t *testing.T) {
	r := newGitRig(t, map[string]string{"a": "1\n", "sub/é b": "1\n"})
	r.equal(r.call("git_changes"), "Branch: main\n\nNo changes in tracked files.")
	r.git("checkout", "-qb", "topic")
	r.put("a", "committed\n")
	r.commit("second")
	r.put("sub/é b", "uncommitted\n")
	r.put("fresh/file", "")

	r.holds(r.call("git_changes"), "Branch: topic\n M sub/é b\n?? fresh/\n", "+uncommitted", "!+committed")
	r.holds(r.call("git_changes", "base", "main"), "+uncommitted", "+committed")
	r.holds(r.call("git_changes", "base", "main", "path", "sub"), "+uncommitted", "!+committed", "!fresh")
	r.holds(r.call("git_changes", "base", "main...topic"), "!+uncommitted", "+committed")
	r.holds(r.call("git_changes", "commit", "HEAD"), "Author: Tester", "second", "+committed")
	r.holds(r.call("git_changes", "commit", "main"), "start", "new file")
	r.holds(r.call("git_changes", "log", 5), "Tester: second\n", "Tester: start\n")
	r.holds(r.call("git_changes", "log", 5, "path", "sub"), "!second", "start")
	r.holds(r.call("git_changes", "log", 5, "base", "main"), "second", "!start")
	r.holds(r.call("git_changes", "base", "nowhere"), `"nowhere" is not a branch`)
}

func TestGitChangesWithoutARepositoryOrACommit(t *testing.T) {
	r := newFileRig(t, map[string]string{"a": "first\n"})
	t.Setenv("GIT_CEILING_DIRECTORIES", r.path(".."))
	r.holds(r.call("git_changes"), "not a git repository")
	r.git("init", "-q")
	r.git("add", "a")
	r.holds(r.call("git_changes"), "A  a\n", "+first")
}

func TestGitChangesPassTheFiltersOfReads(t *testing.T) {
	r := newGitRig(t, map[string]string{
		"sub/a": "1\n", "sub/.env": "hidden 1\n", "sub/private/x": "hidden 1\n", "sub/.pillionignore": "private/", "above": "1\n",
		"sub/deploy":  "-----BEGIN EC PRIVATE KEY-----\nhidden\n",
		"sub/bundle":  "-----BEGIN CERTIFICATE-----\nA\n-----BEGIN PRIVATE KEY-----\nhidden\n",
		"sub/account": "{\n  \"type\": \"service_account\",\n  \"private_key\": \"hidden\"\n}\n",
	})
	for _, name := range []string{"sub/.env", "sub/private/x"} {
		r.put(name, "hidden 2\n")
	}
	r.put("sub/a", "shown\n")
	r.put("above", "elsewhere\n")
	for _, name := range []string{"sub/deploy", "sub/bundle", "sub/account"} {
		r.must(os.Remove(r.path(name)))
	}
	inner := openFileRig(t, r.path("sub"), t.TempDir())
	for _, rig := range []*fileRig{r, inner} {
		rig.holds(rig.call("git_changes"), "+shown", ".env is left out", "!hidden", "!private/")
		rig.holds(rig.call("git_changes", "commit", "HEAD"), "+1", "!hidden")
	}
	r.holds(inner.call("git_changes"), " M a\n", "+++ b/a\n", "!elsewhere", "!above")
	for _, name := range []string{"HEAD:sub/.env", r.git("rev-parse", "HEAD:sub/.env"), r.git("rev-parse", "HEAD:sub/private"), "--output=x"} {
		r.holds(r.call("git_changes", "commit", name)+r.call("git_changes", "base", name), "is not a branch", "!hidden")
	}
	if plan := r.plan("git_changes", "path", "sub/.env"); !plan.Action.Paths[0].Secret || !strings.Contains(r.finish(plan), "+hidden 2") {
		t.Error("a secret file that is named should ask, and then be shown")
	}
}

func TestGitRunsNoHelperOfTheRepositoryAndWritesNothing(t *testing.T) {
	r := newFileRig(t, map[string]string{".gitattributes": "* filter=f diff=d\nb filter=p\n", "a": "1\n", "b": "1\n", "same": "1\n", "module/.gitattributes": "* filter=m", "module/m": "1\n"})
	for _, dir := range []string{"module", "."} {
		r.git("-C", dir, "init", "-q")
		r.git("-C", dir, "add", "-A")
		r.git("-C", dir, "commit", "-qm", "start")
	}
	r.put("../signed", strings.Replace(r.git("cat-file", "commit", "HEAD"), "\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n", 1))
	r.git("update-ref", "HEAD", r.git("hash-object", "-w", "-t", "commit", "../signed"))
	helper, log := r.path("../helper"), r.path("../ran")
	for _, path := range []string{helper, r.path(".git/hooks/post-index-change")} {
		r.must(os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\necho \"$0 $*\" >>%q\n", log), 0o755))
	}
	for _, key := range strings.Fields("filter.f.clean filter.f.smudge filter.p.process diff.d.textconv diff.d.command diff.external core.fsmonitor core.pager pager.diff gpg.program") {
		r.git("config", key, helper)
	}
	r.git("config", "filter.f.required", "true")
	r.git("config", "log.showSignature", "true")
	r.git("config", "diff.submodule", "diff")
	r.git("-C", "module", "config", "filter.m.clean", helper)
	for _, name := range []string{"a", "b", "module/m"} {
		r.put(name, "2\n")
	}
	r.must(os.Chtimes(r.path("same"), time.Time{}, time.Unix(1e9, 0)))
	before := r.snapshot()

	r.holds(r.call("git_changes"), "+2", "!same")
	r.holds(r.call("git_changes", "path", "module"), "+2")
	r.holds(r.call("git_changes", "commit", "HEAD")+r.call("git_changes", "log", 1), "+1", "Tester: start")
	if ran, err := os.ReadFile(log); err == nil {
		t.Errorf("git ran %s", ran)
	}
	r.wantSnapshot(before)
	_ = exec.Command(testkit.Tool(t, "git"), "-C", r.root, "diff").Run()
	if _, err := os.Stat(log); err != nil {
		t.Error("plain git runs no helper either, so this test shows nothing")
	}
}

func TestGitFetchesNothingForAPartialClone(t *testing.T) {
	r := newGitRig(t, map[string]string{"a": "1\n"})
	blob := r.git("rev-parse", "HEAD:a")
	r.must(os.Remove(r.path(".git/objects/" + blob[:2] + "/" + blob[2:])))
	for key, value := range map[string]string{"url": r.root, "promisor": "true", "uploadpack": fmt.Sprintf("touch %q; false", r.path("../ran"))} {
		r.git("config", "remote.origin."+key, value)
	}
	r.holds(r.call("git_changes", "commit", "HEAD"), "error: git: ")
	if _, err := os.Stat(r.path("../ran")); err == nil {
		t.Error("git ran the remote's command")
	}
}
