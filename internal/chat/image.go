package chat

import "net/http"

// MaxImageSize is the most bytes in an image that any endpoint takes.
const MaxImageSize = 20 << 20

// Image is a picture from the user or a tool.
type Image struct {
	MIME string `json:"mime"`
	Data []byte `json:"data"`
}

// ImageOf reports whether models take data as an image. It goes by the bytes, since endpoints refuse a wrong label.
func ImageOf(data []byte) (_ Image, ok bool) {
	switch mime := http.DetectContentType(data); mime {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return Image{MIME: mime, Data: data}, len(data) <= MaxImageSize
	}
	return Image{}, false
}
