export function download(name: string, contents: BlobPart): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  // A browser may ask where to save it before it reads it.
  setTimeout(() => URL.revokeObjectURL(link.href), 600_000);
}
