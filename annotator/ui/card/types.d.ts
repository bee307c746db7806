// What the server sends: see review/cards.py and ui/card_component.py.

interface Value {
  id: string;
  tone: string;
  name: string;
  guide: string;
  example: string;
}

interface Settings {
  base: string;
  scope: string;
  run: string;
  runs: string[];
  startAt: string | null;
  language: string;
  translations: Record<string, string>;
  kinds: Record<string, { name: string; ask: string; values: Value[] }>;
  causes: { id: string; name: string; stage: string }[];
  outcomes: Record<string, { name: string; tone: string }>;
  expectations: Record<string, [needed: boolean, plain: string | null]>;
}

interface LabelState {
  value: string | null;
  links: number[];
  bulk: boolean;
  disputed: boolean;
  carriedFrom: string | null;
  by: string | null;
  byModel: boolean;
}

interface Judgement extends LabelState {
  kind: string;
  index: number;
  key: string;
  target: string | null;
  occurrence: number;
  careful: boolean;
}

interface Chunk {
  id: string;
  shownId: string;
  docId: string | null;
  title: string | null;
  score: number | null;
  text: string;
  updatedAt: string | null;
  version: string | null;
  rankBefore: number | null;
  gold: "passage" | "document" | "part" | null;
}

interface Claim {
  text: string;
  before: string;
  after: string;
  citations: { start: number; end: number; rows: number[] }[];
}

interface Point {
  text: string;
  importance: "vital" | "okay";
}

interface Card {
  id: string;
  question: string;
  history: { role: string; content: string }[];
  reference: string | null;
  referencePoints: string[];
  tags: string[];
  rewrittenQuery: string | null;
  error: string | null;
  feedback: string | null;
  answer: string;
  chunks: Chunk[];
  missedGold: { id: string | null; title: string | null; text: string }[];
  claims: Claim[];
  points: Point[];
  judgements: Judgement[];
  causes: string[];
  note: string;
  otherNotes: string[];
  flagged: boolean;
  givenAnswerable: string | null;
  relevantElsewhere: boolean;
  outcome: string | null;
  derivedCorrectness: string | null;
}

interface Filter {
  show: "open" | "flagged" | "all";
  field: string | null;
  value: string | null;
}

interface Upcoming {
  cards: Card[];
  finished: number;
  total: number;
}

type CardEvent = { type: string } & Record<string, unknown>;
type Undo = () => void;
