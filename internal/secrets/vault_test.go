package secrets

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/zalando/go-keyring"
)

// fakeKeyring has the limits of the one on Windows.
type fakeKeyring struct {
	mu     sync.Mutex
	items  map[string]string
	calls  int
	frozen chan struct{}
}

func newFakeKeyring() *fakeKeyring { return &fakeKeyring{items: map[string]string{}} }

func (k *fakeKeyring) enter() func() {
	if k.frozen != nil {
		<-k.frozen
	}
	k.mu.Lock()
	k.calls++
	return k.mu.Unlock
}

func (k *fakeKeyring) available() bool { return true }

func (k *fakeKeyring) get(account string) (string, error) {
	defer k.enter()()
	if value, ok := k.items[account]; ok {
		return value, nil
	}
	return "", keyring.ErrNotFound
}

func (k *fakeKeyring) set(account, value string) error {
	defer k.enter()()
	if len(value) > 2560 || !utf8.ValidString(value) {
		return keyring.ErrSetDataTooBig
	}
	k.items[account] = value
	return nil
}

func (k *fakeKeyring) remove(account string) error {
	defer k.enter()()
	delete(k.items, account)
	return nil
}

func mustSet(t *testing.T, v *Vault, name, value string) {
	t.Helper()
	if err := v.Set(name, value); err != nil {
		t.Fatal(err)
	}
}

func TestAnUnusedVaultTouchesNothing(t *testing.T) {
	dir, ring := filepath.Join(t.TempDir(), "state"), newFakeKeyring()
	v := newVault(dir, ring)
	v.Masker().Mask("text")
	if _, err := v.Get("a"); !errors.Is(err, ErrNotFound) {
		t.Errorf("Get = %v", err)
	}
	if err := v.Delete("a"); !errors.Is(err, ErrNotFound) {
		t.Errorf("Delete = %v", err)
	}
	if _, err := os.Stat(dir); err == nil || ring.calls > 0 {
		t.Errorf("folder made: %v, keyring calls: %d", err == nil, ring.calls)
	}
}

func TestKeyringHoldsLongValuesAndTheFileNone(t *testing.T) {
	dir, ring := t.TempDir(), newFakeKeyring()
	long := strings.Repeat("€", 3000)
	mustSet(t, newVault(dir, ring), "github/work", long)
	if got, err := newVault(dir, ring).Get("github/work"); got != long || err != nil {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
	if data, _ := os.ReadFile(filepath.Join(dir, "secrets.json")); strings.Contains(string(data), "€") {
		t.Error("the file holds the value")
	}
	mustSet(t, newVault(dir, ring), "github/work", "rotated")
	if len(ring.items) != 1 {
		t.Errorf("after rotation the keyring has %d items", len(ring.items))
	}
	if err := newVault(dir, ring).Delete("github/work"); err != nil || len(ring.items) != 0 {
		t.Errorf("Delete = %v, leaving %d items", err, len(ring.items))
	}
}

func TestAHangingKeyringIsGivenUp(t *testing.T) {
	dir, ring := t.TempDir(), newFakeKeyring()
	mustSet(t, newVault(dir, ring), "locked", "in-the-keyring")
	ring.frozen = make(chan struct{})
	defer close(ring.frozen)
	v := newVault(dir, ring)
	v.keyring.limit = 20 * time.Millisecond
	if _, err := v.Get("locked"); err == nil || !strings.Contains(err.Error(), "did not answer") {
		t.Errorf("Get = %v", err)
	}
	mustSet(t, v, "new", "in-the-file")
	if got := v.Masker().Mask("in-the-file"); got != Mask {
		t.Errorf("Mask = %q", got)
	}
	if place, _ := v.Place("new"); place != filepath.Join(dir, "secrets.json") {
		t.Errorf("Place = %q", place)
	}
}

func TestVaultsShareOneOwnerOnlyFile(t *testing.T) {
	dir := t.TempDir()
	var want []string
	var writers sync.WaitGroup
	for i := range 10 {
		name := fmt.Sprint("name", i)
		want = append(want, name)
		writers.Go(func() {
			if err := New(dir).Set(name, "value"); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if names, err := New(dir).Names(); !slices.Equal(names, want) {
		t.Errorf("Names = %v, %v", names, err)
	}
	if info, _ := os.Stat(filepath.Join(dir, "secrets.json")); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode = %v", info.Mode())
	}
}

func TestADamagedFileIsKeptAndNotQuoted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secrets.json")
	const damaged = `{"a": {"value": "hunter2hunter2"`
	if err := os.WriteFile(path, []byte(damaged), 0o600); err != nil {
		t.Fatal(err)
	}
	err := New(filepath.Dir(path)).Set("b", "value")
	if data, _ := os.ReadFile(path); err == nil || strings.Contains(err.Error(), "hunter2") || string(data) != damaged {
		t.Errorf("Set = %v, file = %q", err, data)
	}
}

func TestSetRefusesWhatCannotBeUsed(t *testing.T) {
	v := New(t.TempDir())
	for _, bad := range [][2]string{{"", "v"}, {"a}b", "v"}, {"a\n", "v"}, {"a", ""}, {"a", "\xff"}, {"a", strings.Repeat("x", MaxSize+1)}} {
		if v.Set(bad[0], bad[1]) == nil {
			t.Errorf("Set(%q, %.9q) worked", bad[0], bad[1])
		}
	}
}

func TestSecretsStoredByOthersAreMasked(t *testing.T) {
	dir, ring := t.TempDir(), newFakeKeyring()
	mustSet(t, newVault(dir, ring), "before", "stored-before-launch")
	masker := newVault(dir, ring).Masker()
	mustSet(t, New(dir), "after", "stored-after-launch")
	if got := masker.Mask("stored-before-launch stored-after-launch"); got != Mask+" "+Mask {
		t.Errorf("Mask = %q", got)
	}
}

func TestExpand(t *testing.T) {
	v := New(t.TempDir())
	mustSet(t, v, "github/work", "${env:PLAIN}")
	t.Setenv("PLAIN", "plain-setting")
	t.Setenv("EMPTY", "")
	t.Setenv("MY_TOKEN", "token-from-env")
	for text, want := range map[string]string{
		"Bearer ${credential:github/work}":                               "Bearer ${env:PLAIN}",
		"credential:github/work":                                         "${env:PLAIN}",
		"${env:PLAIN}/${env:EMPTY}/${env:MY_TOKEN}":                      "plain-setting//token-from-env",
		"a credential:github/work pa$SWORD $2b$10":                       "a credential:github/work pa$SWORD $2b$10",
		"${PLAIN} ${env:ABSENT:-a:b} ${EMPTY:-c} ${PLAIN:-d}${ABSENT:-}": "plain-setting a:b c plain-setting",
	} {
		if got, err := v.Expand(text); got != want || err != nil {
			t.Errorf("Expand(%q) = %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"${env:ABSENT}", "${ABSENT}", "x${credential:ABSENT}${env:PLAIN}", "credential:ABSENT"} {
		if _, err := v.Expand(text); err == nil || !strings.Contains(err.Error(), "ABSENT") {
			t.Errorf("Expand(%q) = %v", text, err)
		}
	}
	for text, want := range map[string]string{
		"$PLAIN": "write ${env:NAME}", "Bearer $PLAIN": "write ${env:NAME}", "$PLAIN/v1": "write ${env:NAME}",
		"${cmd: pass show key}": "${cmd:…} does not work here", "${input:key}": "${input:…} does not", "${env:PLAIN": "no closing }",
	} {
		if _, err := v.Expand(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Expand(%q) = %v", text, err)
		}
	}
	if got := v.Masker().Mask("plain-setting token-from-env"); got != "plain-setting "+Mask {
		t.Errorf("Mask = %q", got)
	}
}
