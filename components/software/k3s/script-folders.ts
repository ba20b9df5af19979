export const scriptFolders = ["k3s", "family"];
