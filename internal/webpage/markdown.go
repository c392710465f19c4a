package webpage

import (
	"bytes"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// toMarkdown converts a page's main content, with its links made absolute.
func toMarkdown(ctx context.Context, source string, address *url.URL) (string, error) {
	document, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", err
	}
	title, content := "", document
	for _, node := range slices.Collect(document.Descendants()) {
		switch {
		case node.DataAtom == atom.Title && node.Namespace == "" && node.FirstChild != nil:
			title = "Title: " + strings.Join(strings.Fields(node.FirstChild.Data), " ") + "\n\n"
		case isClutter(node):
			node.Parent.RemoveChild(node)
		case node.DataAtom == atom.Main && content == document && !hasAttribute(node, "hidden"):
			content = node
		case node.DataAtom == atom.Sup:
			markExponent(node)
		case node.DataAtom == atom.Pre:
			loosenTablesAround(node)
		}
	}
	if content != document {
		content.Parent.RemoveChild(content)
		document = &html.Node{Type: html.DocumentNode}
		document.AppendChild(content)
	}
	markdown, err := newConverter().ConvertNode(document, converter.WithContext(ctx), converter.WithDomain(address.String()))
	return title + string(markdown), err
}

func newConverter() *converter.Converter {
	tables := table.NewTablePlugin(table.WithNewlineBehavior(table.NewlineBehaviorPreserve), table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal))
	c := converter.NewConverter(converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(), tables))
	c.Register.RendererFor("tr", converter.TagTypeBlock, renderLooseRow, converter.PriorityEarly)
	return c
}

// renderLooseRow keeps the cells apart in a table that Markdown cannot hold, as with a list in a cell.
func renderLooseRow(ctx converter.Context, w converter.Writer, row *html.Node) converter.RenderStatus {
	var cells []string
	separator := " | "
	for cell := range row.ChildNodes() {
		if cell.Type == html.ElementNode {
			var content bytes.Buffer
			ctx.RenderChildNodes(ctx, &content, cell)
			cells = append(cells, strings.TrimSpace(content.String()))
			if strings.Contains(content.String(), "```") {
				separator = "\n\n" // A fence needs lines of its own.
			}
		}
	}
	_, _ = w.WriteString("\n\n" + strings.Join(cells, separator) + "\n\n")
	return converter.RenderSuccess
}

// loosenTablesAround keeps a block of code, as beside its line numbers, out of a Markdown table.
func loosenTablesAround(code *html.Node) {
	for above := range code.Ancestors() {
		if above.DataAtom == atom.Table {
			above.Attr = []html.Attribute{{Key: "role", Val: "presentation"}}
		}
	}
}

func markExponent(sup *html.Node) {
	opening := "^"
	if only := sup.FirstChild; only != nil && only.Type == html.TextNode && (only.NextSibling != nil || strings.ContainsAny(only.Data, " +-−*/")) {
		opening = "^("
		sup.AppendChild(&html.Node{Type: html.TextNode, Data: ")"})
	}
	sup.InsertBefore(&html.Node{Type: html.TextNode, Data: opening}, sup.FirstChild)
}

func hasAttribute(node *html.Node, name string) bool {
	return slices.ContainsFunc(node.Attr, func(attribute html.Attribute) bool { return attribute.Key == name })
}

// isClutter is true for what costs tokens and says nothing: menus, drawings, and images that are written inline.
func isClutter(node *html.Node) bool {
	return node.DataAtom == atom.Nav || node.DataAtom == atom.Svg || node.DataAtom == atom.Template ||
		slices.ContainsFunc(node.Attr, func(attribute html.Attribute) bool {
			return attribute.Key == "src" && strings.HasPrefix(attribute.Val, "data:")
		})
}
