package modes

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"pillion/internal/plain"
)

const trustBucket = "mode-trust"

// TrustRequest is a project's mode that would replace a built-in or user mode.
type TrustRequest struct {
	// Name is the mode's slug.
	Name, File string
	// Detail is the whole definition, ready to show. Trust is bound to it.
	Detail string
}

// Untrusted returns the replacements that the user has not accepted as they are now. They have no effect.
func (r *Registry) Untrusted() []TrustRequest {
	_, waiting := r.resolve()
	return waiting
}

// Trust accepts, for this workspace, exactly the definition that the request shows.
func (r *Registry) Trust(request TrustRequest) error {
	if r.store == nil {
		return errors.New("trust cannot be recorded without the store")
	}
	return r.store.Put(trustBucket, r.trustKey(request), fingerprint(request))
}

// Revoke withdraws the trust in a project's mode, and reports whether it had any.
func (r *Registry) Revoke(slug string) (found bool, err error) {
	request := TrustRequest{Name: slug}
	if r.accepted(request) == "" {
		return false, nil
	}
	return true, r.store.Delete(trustBucket, r.trustKey(request))
}

func (r *Registry) trusts(request TrustRequest) bool {
	return r.accepted(request) == fingerprint(request)
}

// accepted returns the fingerprint that the user last accepted for this slug, if any.
func (r *Registry) accepted(request TrustRequest) (fingerprint string) {
	if r.store != nil {
		_, _ = r.store.Get(trustBucket, r.trustKey(request), &fingerprint) // what cannot be read is not trusted
	}
	return fingerprint
}

func (r *Registry) trustKey(request TrustRequest) string { return request.Name + " " + r.workspace }

func fingerprint(request TrustRequest) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(request.Detail)))
}

func trustRequest(mode Mode) TrustRequest {
	var groups []string
	for _, group := range mode.Groups() {
		groups = append(groups, string(group))
	}
	var detail strings.Builder
	for _, field := range [][2]string{
		{"Replaces the mode", mode.Slug}, {"Tools", listed(groups)}, {"Limits", mode.AllLimits()}, {"Name", mode.Name},
		{"Description", mode.Description}, {"When to use", mode.WhenToUse}, {"Role", mode.Role}, {"Instructions", mode.Instructions},
	} {
		// Indented, so that no value can pose as another field.
		if field[1] != "" {
			fmt.Fprintf(&detail, "%s: %s\n", field[0], strings.ReplaceAll(field[1], "\n", "\n    "))
		}
	}
	return TrustRequest{Name: mode.Slug, File: mode.File, Detail: plain.Exact(detail.String())}
}
