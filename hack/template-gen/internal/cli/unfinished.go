package cli

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// settleEdits runs before a command reads anything. It waits for another run's edit, and deals with a killed run's.
func (c *call) settleEdits() error {
	for _, dir := range c.editedDirs() {
		if _, err := os.Lstat(filepath.Join(dir, output.JournalName)); err != nil {
			continue
		}
		c.setRoot(dir)
		if err := c.settleEdit(dir); err != nil {
			return err
		}
		c.setRoot(c.out.WorkDir)
	}
	return nil
}

// editedDirs are where an edit of the command's files keeps its journal: in the project's root, and
// in a directory that the command line names, which need not lie in a project.
func (c *call) editedDirs() []string {
	dirs := []string{c.out.WorkDir}
	if out, err := c.existingDir(c.flags.String(c.cmd.dirFlag)); err == nil {
		dirs = append(dirs, out)
	}
	if len(c.args) == 1 {
		if addon, err := c.existingDir(c.args[0]); err == nil {
			dirs = append(dirs, addon, filepath.Dir(addon))
		}
	}
	dirs = slices.Compact(dirs)
	for _, dir := range dirs {
		if project, name, err := config.Locate(dir, c.flags.String("config")); err == nil {
			dirs = append(dirs, project.Root())
			dirs = append(dirs, dirsAboveOverlays(project, name)...)
			if c.meets(c.cmd.surveys) {
				dirs = append(dirs, journalDirsBelow(project.Root())...)
			}
		}
	}
	return slice.Unique(dirs)
}

// dirsAboveOverlays are where a plain split and addon migrate keep their journal, if the config builds what they wrote.
func dirsAboveOverlays(project *tree.Tree, configName string) (dirs []string) {
	cfg, err := config.Load(project, configName)
	if err != nil {
		return nil // the command reports it
	}
	for _, entry := range cfg.Targets {
		for _, source := range append([]string{entry.From}, entry.Concat...) {
			for dir := path.Dir(source); dir != path.Dir(dir); dir = path.Dir(dir) {
				dirs = append(dirs, project.Glob(dir)...)
			}
		}
	}
	return slice.Map(dirs, project.Abs)
}

func journalDirsBelow(root string) (dirs []string) {
	// A directory that cannot be read has no edit that could be finished.
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Name() == output.JournalName:
			dirs = append(dirs, filepath.Dir(name))
		case entry.IsDir() && slices.Contains([]string{".git", "vendor", "node_modules"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
	return dirs
}

func (c *call) settleEdit(osPath string) error {
	dir, err := output.Open(osPath)
	if err != nil {
		return err
	}
	defer dir.Close()
	if c.meets(c.cmd.writes) {
		warning, err := dir.Recover()
		if warning != nil {
			c.log.Findings([]*finding.Finding{warning})
		}
		return err
	}
	if isHalfEdited, err := dir.IsHalfEdited(); !isHalfEdited {
		return err
	}
	return finding.In(output.JournalName, "an earlier run was stopped halfway through an edit, "+
		"so some files have the edit and others do not").
		Then("run that command again, which finishes the edit")
}
