package markup

import "testing"

func TestTextEscapesOnlyAColonThatCanStartALinkOrAnEmoji(t *testing.T) {
	if got, want := Text(`note: a\: b :x:y`), `note: a\\: b \:x\:y`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
