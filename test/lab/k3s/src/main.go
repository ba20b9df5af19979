package main

var version string

func main() { panic("the stand-in for k3s " + version + " has no commands yet") }
