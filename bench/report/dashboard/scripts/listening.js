// Clips to hear, with their spectrograms and words.

function player(clip, name) {
  const head = html("i");
  const audio = html("audio", { controls: "", preload: "none", src: `${DATA.clips}/${clip.audio}`,
    "aria-label": name,
    onplay: () => document.querySelectorAll("audio").forEach((other) => other !== audio && other.pause()),
    ontimeupdate: () => { head.style.left = `${100 * audio.currentTime / clip.seconds}%`; } });
  const onclick = ({ clientX, currentTarget }) => {
    const box = currentTarget.getBoundingClientRect();
    audio.currentTime = clip.seconds * (clientX - box.left) / box.width;
    // Starting another clip before this one has loaded aborts it, which is no fault.
    audio.play().catch((error) => { if (error.name !== "AbortError") throw error; });
  };
  return [html("div", { class: "spectrogram", onclick },
    html("img", { src: `${DATA.clips}/${clip.picture}`, alt: `Spectrogram of ${name}` }),
    html("span", { style: "top: 0" }, `${clip.sample_rate / 2000} kHz`),
    html("span", { style: "bottom: 0; right: 0" }, `${clip.seconds.toFixed(1)} s`), head), audio];
}

function clipCard(clip, transcript) {
  const name = clip.system ?? "clean";
  const word = ([said, heard]) => said === heard ? said : heard === null ? html("del", {}, said) :
    said === null ? html("ins", {}, heard) : html("b", { class: "wrong", title: `Said: ${said}` }, heard);
  const facts = view.run.scores.filter((score) => clip.scores?.[score.name] != null)
    .map((score) => `${score.title} ${number(clip.scores[score.name], score.digits)}`.replaceAll(" ", "\xa0"));
  if (clip.level_db != null) facts.push(`Level\xa0${number(clip.level_db, 1, true)}\xa0dB`);
  const warnings = [clip.failure,
    clip.turned_down_db > 0 && `Played ${clip.turned_down_db.toFixed(1)} dB softer than it is, or it would clip.`];
  return html("figure", {},
    html("figcaption", {}, clip.system === null ? name : named(name)),
    clip.audio && player(clip, name),
    html("p", { class: "words" }, clip.system === null ? transcript : clip.words?.map((pair) => [word(pair), " "])),
    caption(facts.join(" · ")),
    clip.whole_seconds > clip.seconds && caption(
      `The first ${clip.seconds} s of ${clip.whole_seconds.toFixed(1)} s. Words and scores are of the whole.`),
    warnings.filter(Boolean).map((text) => html("p", { class: "bad" }, text)));
}

const examplesHere = () => view.run.examples.filter((each) => view.run.protocols[each.protocol] === view.protocol);

function example({ why, mixture, clips }, isOpen) {
  const transcript = clips.find((each) => each.transcript)?.transcript;
  return html("details", { open: isOpen && "" }, html("summary", {}, html("b", {}, why), ` · ${mixture}`),
    transcript && clips[0].system !== null && caption(`Said: ${transcript}`),
    panels(clips.map((clip) => clipCard(clip, transcript))));
}

function listening() {
  const examples = examplesHere().filter((each) => !each.system);
  if (!examples.length) return null;
  const [kept, all] = [examples[0].clips.filter((clip) => clip.system !== null).length - 1,
    view.protocol.systems.length - 1];
  return [kept < all && caption(`${kept} of ${all} systems: each denoiser's best setting, then the next best.`),
    examples.map((each, i) => example(each, i === 0))];
}
