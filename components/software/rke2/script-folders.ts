export const scriptFolders = ["rke2", "family"];
