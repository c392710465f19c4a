package wire

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"time"
)

// eventStream reads server-sent events, and keeps what is needed to resume them.
type eventStream struct {
	lastID string
	// retry is the pause that the server asks for before a stream is resumed, or 0.
	retry time.Duration
}

// read passes on the data of each event until body ends.
func (s *eventStream) read(body io.Reader, handle func(data []byte)) error {
	lines, id := bufio.NewReader(body), s.lastID
	for data := []byte(nil); len(data) <= MaxMessageBytes; {
		line, err := lines.ReadBytes('\n')
		if err != nil && err != io.EOF {
			return err
		}
		line = bytes.TrimSpace(line)
		switch field, value, _ := bytes.Cut(line, []byte(":")); string(field) {
		case "data":
			data = append(append(data, value...), '\n')
		case "id":
			id = string(bytes.TrimSpace(value))
		case "retry":
			milliseconds, _ := strconv.Atoi(string(bytes.TrimSpace(value)))
			s.retry = time.Duration(milliseconds) * time.Millisecond
		}
		if len(line) == 0 || err != nil {
			handle(bytes.TrimSpace(data))
			data, s.lastID = nil, id
		}
		if err != nil {
			return nil
		}
	}
	return ErrTooLarge
}
