// Package azureblob registers no driver, so Pulumi refuses a backend at azblob://.
package azureblob
