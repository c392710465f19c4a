package server

import (
	"crypto/sha256"
	"os"
	"strings"
	"unicode/utf8"

	"pillion/internal/text"
)

// fingerprint ignores what editors change in a text just by loading it: line endings and the last newline.
type fingerprint [sha256.Size]byte

func fingerprintOf(text string) fingerprint {
	return sha256.Sum256([]byte(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n")))
}

// diskText is what a file held.
type diskText struct {
	fingerprint fingerprint
	// legacy is set for an encoding that only the editor knows. Then only the ASCII can be compared.
	legacy bool
}

// onDisk takes a missing or unreadable file for an empty one.
func onDisk(path string) diskText {
	var data []byte
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxMessageSize {
		data, _ = os.ReadFile(path)
	}
	content, _, _ := text.Decode(data)
	if !utf8.ValidString(content) {
		return diskText{fingerprintOf(onlyASCII(content)), true}
	}
	return diskText{fingerprint: fingerprintOf(content)}
}

func (d diskText) is(synced string) bool {
	if d.legacy {
		synced = onlyASCII(synced)
	}
	return d.fingerprint == fingerprintOf(synced)
}

func onlyASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			return -1
		}
		return r
	}, text)
}
