package engine
import ("testing";"regexp";"fmt";"pgregory.net/rapid"
"github.com/template-gen/template-gen/hack/template-gen/internal/engine/enginetest"
"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
"github.com/template-gen/template-gen/test/testkit")
func TestTmp(t *testing.T){ re:=regexp.MustCompile(`"[^"]*"|\d+|[A-Z]\w+`)
testkit.Property(t,"200",func(t *rapid.T){ p:=enginetest.DrawProject(t); var b Builder; f:=inMemory(p.Files)
for _,d:=range p.Dirs{ if _,err:=b.Build(f,d,Options{});err!=nil{ fmt.Println("F",re.ReplaceAllString(finding.All(err)[0].Cause,"_")); break}; fmt.Println("F ok")}})}
