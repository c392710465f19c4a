package llm

import (
	"bytes"
	"slices"

	"pillion/internal/chat"
)

// suspects are images without which a request may go through.
type suspects struct {
	name   string
	images [][]byte
}

// suspectImages returns the choices in the order to try, since a refusal does not say which image is at fault.
func suspectImages(history []chat.Message, refusal string) []suspects {
	var all, newest [][]byte
	for _, message := range history {
		for _, image := range message.Images {
			all = append(all, image.Data)
		}
		if len(message.Images) > 0 {
			newest = all[len(all)-len(message.Images):]
		}
	}
	if len(all) == 0 {
		return nil
	}
	var choices []suspects
	if len(all) > 1 && mentions(refusal, "exceed", "too large", "too big") {
		largest := slices.MaxFunc(all, func(a, b []byte) int { return len(a) - len(b) })
		choices = append(choices, suspects{"the largest image", [][]byte{largest}})
	}
	if older := all[:len(all)-len(newest)]; len(older) > 0 {
		choices = append(choices, suspects{"the newest images", newest}, suspects{"the earlier images", older})
	}
	return append(choices, suspects{"images", all})
}

func (p *plan) hides(image []byte) bool {
	return slices.ContainsFunc(p.hidden, func(hidden []byte) bool { return bytes.Equal(hidden, image) })
}

// withoutImages returns the history with a note in the place of each unwanted image.
func withoutImages(history []chat.Message, unwanted func(data []byte) bool) []chat.Message {
	history = slices.Clone(history)
	for i, message := range history {
		history[i].Images = nil
		for _, image := range message.Images {
			if unwanted(image.Data) {
				history[i].Text = paragraphs(history[i].Text, imageRefused)
			} else {
				history[i].Images = append(history[i].Images, image)
			}
		}
	}
	return history
}
