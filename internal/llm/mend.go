package llm

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"pillion/internal/chat"
)

// What the model reads where the history has a gap.
const (
	earlierLeftOut = "(Earlier messages are left out.)"
	goOn           = "Continue."
	noOutput       = "(no output)"
	unknownOutcome = "The outcome of this call is unknown: it was interrupted, and may or may not have run. " +
		"Check its effects before you repeat it."
	imagesFollow = "(The image follows in the next user message.)"
	resultImages = "Images from the tool results above:"
	imageRefused = "[An image is left out: this model cannot take it.]"
	imageUnknown = "[An image is left out: it is not a PNG, JPEG, GIF or WebP of at most 20 MB.]"
)

// The tightest limits among the large providers.
const (
	maxIDLength   = 40
	maxNameLength = 64
)

// mend returns a history that endpoints accept: it starts and ends on the user's side, the sides take
// turns, nothing is blank, and each call is legal and followed by one result. Earlier rounds do not
// depend on later ones, so prompt caches keep working. The result shares no list with history.
func mend(history []chat.Message) []chat.Message {
	mended := make([]chat.Message, 0, len(history)+2)
	ids := callIDs{}
	for len(history) > 0 {
		end := 1
		for end < len(history) && !isReply(history[end]) {
			end++
		}
		mended, history = appendRound(mended, history[:end], ids), history[end:]
	}
	return awaitingReply(mended)
}

func isReply(message chat.Message) bool {
	return message.Role == chat.Assistant && (len(message.Calls) > 0 || !blank(message.Text))
}

// appendRound adds a reply and all that follows it before the next. Results that answer no call go.
func appendRound(mended, round []chat.Message, ids callIDs) []chat.Message {
	if isReply(round[0]) {
		reply := mendReply(round[0], ids)
		mended = appendResults(append(awaitingReply(mended), reply), reply.Calls, round)
	}
	for _, message := range round {
		if message.Role == chat.User {
			mended = appendUser(mended, message.Text, message.Images)
		}
	}
	return mended
}

func awaitingReply(mended []chat.Message) []chat.Message {
	switch {
	case len(mended) == 0:
		return appendUser(mended, earlierLeftOut, nil)
	case mended[len(mended)-1].Role == chat.Assistant:
		return appendUser(mended, goOn, nil)
	}
	return mended
}

func mendReply(reply chat.Message, ids callIDs) chat.Message {
	if blank(reply.Text) {
		reply.Text = ""
	}
	reply.Images, reply.CallID, reply.Calls = nil, "", slices.Clone(reply.Calls)
	for i := range reply.Calls {
		call := &reply.Calls[i]
		call.ID, call.Name, call.Arguments = ids.claim(call.ID), legalName(call.Name), legalArguments(call.Arguments)
	}
	return reply
}

// appendResults answers calls, which are the mended calls of round[0]. Tool messages hold only text.
func appendResults(mended []chat.Message, calls []chat.Call, round []chat.Message) []chat.Message {
	var images []chat.Image
	used := make([]bool, len(round))
	for i, call := range calls {
		result := chat.Message{Text: unknownOutcome}
		for j, message := range round {
			if !used[j] && message.Role == chat.Tool && message.CallID == round[0].Calls[i].ID {
				result, used[j] = message, true
				break
			}
		}
		if len(result.Images) > 0 {
			result.Text, images = paragraphs(result.Text, imagesFollow), append(images, result.Images...)
		} else if blank(result.Text) {
			result.Text = noOutput
		}
		mended = append(mended, chat.Message{Role: chat.Tool, CallID: call.ID, Text: result.Text})
	}
	if len(images) > 0 {
		return appendUser(mended, resultImages, images)
	}
	return mended
}

// appendUser joins a user message that comes just before, since some chat templates demand turns.
func appendUser(mended []chat.Message, text string, images []chat.Image) []chat.Message {
	if blank(text) && len(images) == 0 {
		return mended
	}
	if len(mended) == 0 || mended[len(mended)-1].Role != chat.User {
		mended = append(mended, chat.Message{Role: chat.User})
	}
	user := &mended[len(mended)-1]
	user.Text = paragraphs(user.Text, text)
	for _, image := range images {
		if image, ok := chat.ImageOf(image.Data); ok {
			user.Images = append(user.Images, image)
		} else {
			user.Text = paragraphs(user.Text, imageUnknown)
		}
	}
	return mended
}

func paragraphs(first, second string) string {
	switch {
	case blank(second):
		return first
	case blank(first):
		return second
	}
	return first + "\n\n" + second
}

// callIDs are the ids that are taken.
type callIDs map[string]bool

// claim returns id if it is legal and free, or else always the same other one.
func (taken callIDs) claim(id string) string {
	for !legalID(id) || taken[id] {
		sum := sha256.Sum256(fmt.Append(nil, id, len(taken)))
		id = hex.EncodeToString(sum[:])[:generatedIDLength]
	}
	taken[id] = true
	return id
}

func legalID(id string) bool {
	return id != "" && len(id) <= maxIDLength && !strings.ContainsFunc(id, illegal)
}

func illegal(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
}

func legalName(name string) string {
	if name == "" {
		return "unnamed"
	}
	name = strings.Map(func(r rune) rune {
		if illegal(r) {
			return '_'
		}
		return r
	}, name)
	return name[:min(len(name), maxNameLength)]
}

// legalArguments keeps faulty text inside an object, where the model can see its mistake.
func legalArguments(arguments string) string {
	switch {
	case blank(arguments):
		return "{}"
	case isObject(arguments):
		return strings.TrimSpace(arguments)
	}
	return `{"invalid_arguments":` + string(quote(arguments)) + "}"
}
