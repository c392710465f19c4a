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
	isCount := mentions(refusal, "at most", "too many", "number of", "up to", "only one")
	if len(all) > 1 && !isCount && mentions(refusal, "exceed", "too large", "too big") {
		largest := slices.MaxFunc(all, func(a, b []byte) int { return len(a) - len(b) })
		choices = append(choices, suspects{"the largest image", [][]byte{largest}})
	}
	if older := all[:len(all)-len(newest)]; len(older) > 0 {
		// The older ones have gone through before, so it is the newest unless there are too many.
		sides := []suspects{{"the newest images", newest}, {"the earlier images", older}}
		if isCount {
			slices.Reverse(sides)
		}
		choices = append(choices, sides...)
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
