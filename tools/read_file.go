package tools

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // The formats that models take.
	_ "image/jpeg"
	_ "image/png"
	"io"
	"math"
	"net/http"
	"strings"
	"unicode/utf8"

	"pillion/internal/action"
	"pillion/internal/chat"
	"pillion/internal/text"
	"pillion/internal/workspace"
)

const (
	defaultReadLines = 2000
	// readBudget, in bytes, keeps a page under the gate's cap, so that it ends with a whole line and says how to go on.
	readBudget = 28_000
	// maskMargin is read beyond a cut and then dropped, so that a secret across the cut is seen whole.
	maskMargin = 16_000
	// maxCountedSize is the largest file whose lines are counted to its end.
	maxCountedSize = 64 << 20
	// maxImageSize is 5 MiB in base64, and maxImageSide the most pixels that the strictest endpoints take.
	maxImageSize = 15 << 18
	maxImageSide = 8000
)

type readArguments struct {
	Path          string
	Offset, Limit int
}

func (f *fileTools) readFile() Tool {
	return define("read_file", action.GroupRead,
		"Read a text file or an image. Each line comes as NUMBER|text.",
		`{"type":"object","properties":{"path":{"type":"string"},`+
			`"offset":{"type":"integer","description":"First line, from 1; -50 reads the last 50"},`+
			`"limit":{"type":"integer","description":"Number of lines"}},"required":["path"]}`,
		func(_ context.Context, call Call, args readArguments) (Plan, error) {
			path, err := f.workspace.Resolve(call.TaskID, args.Path)
			return f.reading("Read "+f.name(path), []action.Path{path}, func(ctx context.Context) (Result, error) {
				result, err := f.read(ctx, call, path, args)
				if errors.Is(err, workspace.ErrFolder) {
					return f.list(ctx, []action.Path{path}, nil)
				} else if err != nil {
					return Result{}, f.cannot(ctx, "read", path, err)
				}
				return result, nil
			}), err
		})
}

func (f *fileTools) read(ctx context.Context, call Call, path action.Path, args readArguments) (Result, error) {
	source, err := f.workspace.Open(path.Abs)
	if err != nil {
		return Result{}, err
	}
	defer source.Close()
	// Loaded before the page is read, so that a change in between counts as unseen.
	var state workspace.State
	if source.Size <= maxSightedSize {
		state, _ = f.workspace.Load(path.Abs)
	}
	raw := bufio.NewReader(workspace.WithContext(ctx, source))
	head, _ := raw.Peek(512) // An error comes again with the next read.
	kind := http.DetectContentType(head)
	if _, isImage := chat.ImageOf(head); isImage {
		return readImage(f.name(path), kind, raw, source.Size)
	}
	lines, err := text.NewReader(raw)
	if err != nil || kind == "application/pdf" {
		kind, _, _ = strings.Cut(kind, ";")
		return Result{Text: fmt.Sprintf("%s is a binary file (%s, %d bytes) and cannot be shown as text.", f.name(path), kind, source.Size)}, nil
	}
	if args.Offset < 0 {
		total, err := text.SkipLines(lines, math.MaxInt)
		if err != nil {
			return Result{}, err
		}
		args.Offset = max(total+args.Offset+1, 1)
		return f.read(ctx, call, path, args)
	}
	page, err := f.readPage(lines, source, max(args.Offset, 1), cmp.Or(max(args.Limit, 0), defaultReadLines))
	if err != nil {
		return Result{}, err
	}
	if state.Kind == workspace.File {
		f.seen.addPage(call.TaskID, path.Abs, state, page)
	}
	return Result{Text: page.String()}, nil
}

func readImage(name, kind string, source io.Reader, size int64) (Result, error) {
	if size > maxImageSize {
		return Result{}, fmt.Errorf("the image has %d bytes, and models take up to %d", size, maxImageSize)
	}
	data, err := io.ReadAll(io.LimitReader(source, maxImageSize))
	if err != nil {
		return Result{}, err
	}
	if kind != "image/webp" { // The standard library cannot check that one.
		shape, _, err := image.DecodeConfig(bytes.NewReader(data))
		if err != nil {
			return Result{}, fmt.Errorf("the image is damaged: %w", err)
		}
		if max(shape.Width, shape.Height) > maxImageSide {
			return Result{}, fmt.Errorf("the image is %d×%d pixels, and models take up to %d a side", shape.Width, shape.Height, maxImageSide)
		}
	}
	return Result{Text: fmt.Sprintf("%s is an image (%s, %d bytes).", name, kind, size), Images: []chat.Image{{MIME: kind, Data: data}}}, nil
}

// filePage is numbered lines, and the notes that follow them.
type filePage struct {
	lines strings.Builder
	notes []string
	// first and shown are the numbers of the page's first and last line, and passed that of the last that was read.
	first, shown, passed int
	// total is a lower bound for a file that is too large to count.
	total int
}

func (f *fileTools) readPage(lines *bufio.Reader, source workspace.Source, first, limit int) (*filePage, error) {
	skipped, err := text.SkipLines(lines, first-1)
	page := &filePage{first: first, shown: skipped, passed: skipped}
	if err == nil {
		err = page.fill(lines, limit, f.workspace.Mask)
	}
	if err != nil {
		return nil, err
	}
	if page.shown < first {
		if skipped == 0 {
			page.lines.WriteString("(The file is empty.)")
			return page, nil
		}
		return nil, fmt.Errorf("offset %d is past its end; it has %s", first, counted(skipped, "line"))
	}
	toCount := math.MaxInt
	if source.Size > maxCountedSize {
		toCount = 1
	}
	rest, err := text.SkipLines(lines, toCount)
	page.total = page.passed + rest
	page.notePosition(source.Size)
	if source.Unsaved {
		page.notes = append(page.notes, "This is the editor's text, with changes that are not saved.")
	}
	return page, err
}

func (p *filePage) fill(lines *bufio.Reader, limit int, mask func(string) string) error {
	for range limit {
		line, cut, err := text.ReadLine(lines, readBudget+maskMargin)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if p.passed++; p.lines.Len()+len(line) > readBudget {
			if p.lines.Len() > 0 {
				break
			}
			line, limit = mask(line), readBudget
			if cut {
				limit = max(min(limit, len(line)-maskMargin), 0)
			}
			line = text.Window(line, 0, limit)
			p.notes = append(p.notes, fmt.Sprintf("Line %d is cut; search_files shows the text around a match in it.", p.passed))
		}
		p.shown++
		fmt.Fprintf(&p.lines, "%d|%s\n", p.shown, line)
	}
	return nil
}

func (p *filePage) notePosition(size int64) {
	first, total := p.first, p.total
	whole := fmt.Sprint(total)
	if size > maxCountedSize && total > p.shown {
		whole = fmt.Sprintf("a file of %d MiB", size>>20)
	}
	if total > p.shown {
		p.notes = append(p.notes, fmt.Sprintf("Lines %d-%d of %s. Go on with offset %d.", first, p.shown, whole, p.shown+1))
	} else if first > 1 {
		p.notes = append(p.notes, fmt.Sprintf("Lines %d-%d of %s.", first, p.shown, whole))
	}
}

func (p *filePage) String() string {
	content, notes := p.lines.String(), p.notes
	if !utf8.ValidString(content) {
		content = text.Display(content)
		notes = append(notes, "The file is not UTF-8: \uFFFD stands for bytes of another encoding, which edits keep.")
	}
	if len(notes) > 0 {
		content += "(" + strings.Join(notes, " ") + ")\n"
	}
	return content
}
