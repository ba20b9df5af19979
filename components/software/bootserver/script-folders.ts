export const scriptFolders = ["bootserver"];
