// On a phone the filters fold away, so that the pictures come first.
if (matchMedia("(max-width: 56rem)").matches) {
  for (const filter of document.querySelectorAll(".filter")) filter.open = false;
}
