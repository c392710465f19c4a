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
	// outline is set for an encoding that only the editor knows. Then only the lines in ASCII can be compared.
	outline fingerprint
}

// onDisk takes a missing or unreadable file for an empty one.
func onDisk(path string) diskText {
	var data []byte
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxMessageSize {
		data, _ = os.ReadFile(path)
	}
	content, _, _ := text.Decode(data)
	disk := diskText{fingerprint: fingerprintOf(content)}
	if !utf8.ValidString(content) {
		disk.outline = outlineOf(content)
	}
	return disk
}

func (d diskText) isLegacy() bool { return d.outline != fingerprint{} }

func outlineOf(text string) fingerprint {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		if strings.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf }) {
			lines[i] = "?"
		}
	}
	return fingerprintOf(strings.Join(lines, "\n"))
}

// savedText is what the editor made of a file in a legacy encoding.
type savedText struct {
	disk   diskText
	synced fingerprint
}

// matches reports whether synced is the file's text, and learns that text when it first meets this state of the file.
func (s *savedText) matches(disk diskText, synced string) bool {
	if !disk.isLegacy() {
		return disk.fingerprint == fingerprintOf(synced)
	}
	if disk.outline != outlineOf(synced) {
		return false
	}
	if s.disk != disk {
		*s = savedText{disk, fingerprintOf(synced)}
	}
	return s.synced == fingerprintOf(synced)
}
