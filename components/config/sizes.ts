// Amounts of memory and of disk, as people write them for a VM.

/** Of text such as 2G, 2.5GiB or 2560M. NaN for any other text. */
export function mebibytes(text: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([MG])(?:i?B)?$/i.exec(text.trim()) ?? [];
  return Math.round(Number(amount) * (unit.toUpperCase() === "G" ? 1024 : 1));
}

export const formatSize = (amount: number): string => (amount % 1024 ? `${amount}M` : `${amount / 1024}G`);
