package main

import (
	"debug/elf"
	"debug/gosym"
	"encoding/binary"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A deprecated flag still works, and no option makes a program list it. Its name is
// a constant in the code that registers it, so the candidates are read from there.

// The names of the functions that register flags.
const (
	addsFlags     = `^k8s\.io/.*\.\w*([Aa]dd|[Ii]nstall|[Rr]egister)\w*Flags?\w*$`
	optionsMethod = `^k8s\.io/.*/options\..*\.Flags$`
)

var (
	registersFlags = regexp.MustCompile(addsFlags + "|" + optionsMethod)
	flagName       = regexp.MustCompile(`^[a-z][a-z0-9]+([-_][a-z0-9]+)*$`)
)

// wordsInFlagCode returns the constants that look like a flag's name, in the functions that register flags.
func wordsInFlagCode(path string) ([]string, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	text, constants := file.Section(".text"), file.Section(".rodata")
	i := slices.IndexFunc(file.Sections, func(s *elf.Section) bool { return strings.HasSuffix(s.Name, ".gopclntab") })
	if file.Machine != elf.EM_X86_64 || text == nil || constants == nil || i < 0 {
		return nil, fmt.Errorf("%s is not a Go program for amd64", path)
	}
	lines, err := file.Sections[i].Data()
	if err != nil {
		return nil, err
	}
	symbols, err := gosym.NewTable(nil, gosym.NewLineTable(lines, text.Addr))
	if err != nil {
		return nil, err
	}
	words := map[string]bool{}
	for _, function := range symbols.Funcs {
		if !registersFlags.MatchString(function.Name) {
			continue
		}
		for _, s := range stringsLoadedBy(read(text, function.Entry, function.End-function.Entry), function.Entry) {
			if word := string(read(constants, s.address, s.length)); flagName.MatchString(word) {
				words[strings.ReplaceAll(word, "_", "-")] = true
			}
		}
	}
	if len(words) == 0 {
		return nil, fmt.Errorf("%s: found no code that registers flags", path)
	}
	return slices.Sorted(maps.Keys(words)), nil
}

// read returns the bytes at an address, or nil if the section does not have them.
func read(section *elf.Section, address, length uint64) []byte {
	if address < section.Addr || address+length > section.Addr+section.Size {
		return nil
	}
	data := make([]byte, length)
	if _, err := section.ReadAt(data, int64(address-section.Addr)); err != nil {
		return nil
	}
	return data
}

type stringConstant struct{ address, length uint64 }

// stringsLoadedBy finds how Go passes a constant string: LEA with its address, and then MOV with its length.
func stringsLoadedBy(code []byte, start uint64) (found []stringConstant) {
	const leaSize, movSize, longestName = 7, 6, 80
	for i := 0; i+leaSize+movSize <= len(code); i++ {
		isLEA := code[i]&0xfb == 0x48 && code[i+1] == 0x8d && code[i+2]&0xc7 == 0x05
		if !isLEA {
			continue
		}
		mov := code[i+leaSize:]
		if mov[0] == 0x41 { // one of the upper eight registers
			mov = mov[1:]
		}
		offset, length := int32(binary.LittleEndian.Uint32(code[i+3:])), binary.LittleEndian.Uint32(mov[1:])
		if mov[0]&0xf8 == 0xb8 && length <= longestName {
			found = append(found, stringConstant{start + uint64(i+leaSize) + uint64(offset), uint64(length)})
		}
	}
	return found
}
