package secrets

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockWait = 10 * time.Second

// entry holds a secret, or says where in the keyring it is.
type entry struct {
	Value string `json:"value,omitempty"`
	// Key is new for each value, so that a reader never joins the parts of two.
	Key   string `json:"key,omitempty"`
	Parts int    `json:"parts,omitempty"`
}

func (e entry) inKeyring() bool { return e.Key != "" }

// index is the file that lists all secrets, since a keyring cannot be listed and may prompt when asked.
type index struct{ path string }

func (x index) read() (map[string]entry, error) {
	data, err := os.ReadFile(x.path)
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]entry{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the stored secrets: %w", err)
	}
	var entries map[string]entry
	// The decoder's error is left out: it may quote a secret.
	if json.Unmarshal(data, &entries) != nil || entries == nil {
		return nil, fmt.Errorf("%s is damaged; move it away and store the secrets again with `pillion secret set`", x.path)
	}
	return entries, nil
}

func (x index) update(change func(map[string]entry)) error {
	if err := os.MkdirAll(filepath.Dir(x.path), 0o700); err != nil {
		return fmt.Errorf("cannot store secrets: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(x.path + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	entries, err := x.read()
	if err != nil {
		return err
	}
	change(entries)
	if err := x.write(entries); err != nil {
		return fmt.Errorf("cannot store secrets: %w", err)
	}
	return nil
}

func (x index) write(entries map[string]entry) error {
	file, err := os.CreateTemp(filepath.Dir(x.path), "secrets-*.tmp") // owner-only
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(entries), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), x.path)
}
