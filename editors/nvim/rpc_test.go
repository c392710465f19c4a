package nvim_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vmihailenco/msgpack/v5"
)

// terminal is a UI of an embedded Neovim: it sends keys, and keeps the screen as a user would see it.
type terminal struct {
	encoder *msgpack.Encoder
	answers chan []any
	grid    [][]string

	mu    sync.Mutex // guards shown
	shown string
}

func newTerminal(in io.Writer, out io.Reader) *terminal {
	term := &terminal{encoder: msgpack.NewEncoder(in), answers: make(chan []any, 1)}
	go term.read(msgpack.NewDecoder(out))
	return term
}

// handle is a buffer, window or tab, which Neovim sends as an extension type.
type handle []byte

func (h *handle) MarshalMsgpack() ([]byte, error) { return *h, nil }

func (h *handle) UnmarshalMsgpack(data []byte) error {
	*h = data
	return nil
}

func init() { msgpack.RegisterExt(1, (*handle)(nil)) }

func (term *terminal) read(decoder *msgpack.Decoder) {
	defer close(term.answers)
	decoder.UseLooseInterfaceDecoding(true)
	for {
		message, err := decoder.DecodeSlice()
		if err != nil {
			return
		}
		if number(message[0]) == 1 {
			term.answers <- message[2:]
		} else if message[1] == "redraw" {
			term.redraw(message[2].([]any))
		}
	}
}

func (term *terminal) call(method string, arguments ...any) (any, error) {
	if err := term.encoder.Encode([]any{0, 1, method, append([]any{}, arguments...)}); err != nil {
		return nil, err
	}
	select {
	case answer, ok := <-term.answers:
		if !ok {
			return nil, io.ErrUnexpectedEOF
		} else if answer[0] != nil {
			return nil, fmt.Errorf("%v", answer[0])
		}
		return answer[1], nil
	case <-time.After(patience):
		return nil, fmt.Errorf("no answer to %s: Neovim waits for a key", method)
	}
}

func (term *terminal) screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.shown
}

func (term *terminal) redraw(batches []any) {
	for _, batch := range batches {
		events := batch.([]any)
		for _, event := range events[1:] {
			term.apply(events[0].(string), event.([]any))
		}
	}
}

func (term *terminal) apply(name string, event []any) {
	switch name {
	case "grid_resize":
		term.clear(number(event[1]), number(event[2]))
	case "grid_clear":
		term.clear(len(term.grid[0]), len(term.grid))
	case "grid_line":
		term.write(term.grid[number(event[1])][number(event[2]):], event[3].([]any))
	case "grid_scroll":
		term.scroll(number(event[1]), number(event[2]), number(event[3]), number(event[4]), number(event[5]))
	case "flush":
		var text strings.Builder
		for _, row := range term.grid {
			text.WriteString(strings.TrimRight(strings.Join(row, ""), " ") + "\n")
		}
		term.mu.Lock()
		defer term.mu.Unlock()
		term.shown = text.String()
	}
}

func (term *terminal) clear(width, height int) {
	term.grid = make([][]string, height)
	for i := range term.grid {
		term.grid[i] = slices.Repeat([]string{" "}, width)
	}
}

func (term *terminal) write(row []string, cells []any) {
	for _, item := range cells {
		cell, repeat := item.([]any), 1
		if len(cell) == 3 {
			repeat = number(cell[2])
		}
		row = row[copy(row, slices.Repeat([]string{cell[0].(string)}, repeat)):]
	}
}

func (term *terminal) scroll(top, bottom, left, right, rows int) {
	var before [][]string
	for _, row := range term.grid {
		before = append(before, slices.Clone(row))
	}
	for row := max(top, top-rows); row < min(bottom, bottom-rows); row++ {
		copy(term.grid[row][left:right], before[row+rows][left:right])
	}
}

func number(value any) int {
	if unsigned, ok := value.(uint64); ok {
		return int(unsigned)
	}
	return int(value.(int64))
}
