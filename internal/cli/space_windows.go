package cli

import "golang.org/x/sys/windows"

func freeSpace(folder string) (bytes float64, err error) {
	name, err := windows.UTF16PtrFromString(folder + `\`) // a network share needs the backslash
	if err != nil {
		return 0, err
	}
	var available uint64
	err = windows.GetDiskFreeSpaceEx(name, &available, nil, nil)
	return float64(available), err
}
