package prompt_test

import (
	"slices"
	"testing"

	"github.com/atelier-works/factory/internal/prompt"
)

func TestAttachmentURLsListsVisibleImagesOnce(t *testing.T) {
	got := prompt.AttachmentURLs(`![a](https://example.com/a(1).png "t") ![b][ref] ![a](https://example.com/a(1).png)
<img width=10 alt="c" src='https://example.com/c?x=1&amp;y=2' />
See https://github.com/user-attachments/assets/12-ab. [A page](https://example.com/page) ![local](file.png)
<!-- ![](https://example.com/hidden.png) --> <img hidden src="https://example.com/hidden.png">

    ![](https://example.com/code.png)

[ref]: https://example.com/b.png`)
	want := []string{
		"https://example.com/a(1).png", "https://example.com/b.png", "https://example.com/c?x=1&y=2",
		"https://github.com/user-attachments/assets/12-ab",
	}
	if !slices.Equal(got, want) {
		t.Errorf("AttachmentURLs = %q, want %q", got, want)
	}
}
