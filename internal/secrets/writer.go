package secrets

import (
	"io"
	"strings"
)

// Writer masks a stream, wherever its chunks end. It holds back only text that may be the start of a
// secret, until the next write or Close, which does not close w. It is for one goroutine at a time.
func (m *Masker) Writer(w io.Writer) io.WriteCloser {
	return &maskWriter{masker: m, out: w}
}

type maskWriter struct {
	masker  *Masker
	out     io.Writer
	held    string
	covered int // bytes of held for which a mask was already written
}

func (w *maskWriter) Write(p []byte) (int, error) {
	text, forms := w.held+string(p), w.masker.current()
	if err := w.emit(text, forms, undecidedFrom(text, forms)); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w *maskWriter) Close() error {
	return w.emit(w.held, w.masker.known(), len(w.held))
}

func (w *maskWriter) emit(text string, forms []string, end int) error {
	var masked string
	masked, w.covered = maskPrefix(text, forms, end, w.covered)
	w.held = text[end:]
	if masked == "" {
		return nil
	}
	_, err := io.WriteString(w.out, masked)
	return err
}

// undecidedFrom returns the start of the longest end of text that more text could make a secret.
func undecidedFrom(text string, forms []string) int {
	from := len(text)
	for _, form := range forms {
		for i := max(len(text)-len(form)+1, 0); i < from; i++ {
			if strings.HasPrefix(form, text[i:]) {
				from = i
			}
		}
	}
	return from
}
