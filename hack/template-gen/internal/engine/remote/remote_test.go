package remote

import "testing"

func TestAURLFloatsOnlyIfItNamesABranchAndNoRelease(t *testing.T) {
	for path, want := range map[string]string{
		"/org/repo/main/crds.yaml":                      "it follows main",
		"/org/repo/refs/heads/next/crds.yaml":           "it follows refs/heads/next",
		"/org/repo/release-1.9/crds.yaml":               "it follows release-1.9",
		"/org/repo/releases/latest/download/crds.yaml":  "it follows latest",
		"/api/files/crds.yaml/raw?ref=master":           "it follows master",
		"/org/repo/releases/download/v1.2.3/crds.yaml":  "",
		"/org/repo/v1.2.3-rc.1/deploy/stable/crds.yaml": "",
		"/org/repo/v1.2.3/main.yaml":                    "",
		"/maintained/crds.yaml":                         "",

		"/org/repo/0123456789abcdef0123456789abcdef01234567/main/crds.yaml": "",
	} {
		if got := whyURLFloats("https://example.test" + path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestAChartFloatsWithoutAnExactVersion(t *testing.T) {
	for version, want := range map[string]bool{
		"": true, "1.2": true, "^1.2.3": true, "1.2.x": true, ">=1.0.0 <2.0.0": true,
		"1.2.3": false, "v1.2.3": false, "1.2.3-rc.1+build.5": false,
	} {
		if got := whyVersionFloats(version) != ""; got != want {
			t.Errorf("%q floats: %v", version, got)
		}
	}
}
