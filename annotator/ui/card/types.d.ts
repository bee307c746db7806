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
  runName: string;
  runs: [task: string, name: string][];
  isQueue: boolean;
  isBlind: boolean;
  /** The page that led here showed suggestions on these items. */
  sawSuggestions: boolean;
  hasSuggestions: boolean;
  isAdjudication: boolean;
  guidelines: { version: number; text: string };
  splits: string[];
  asked: Partial<Filter> | null;
  startAt: string | null;
  language: string;
  translations: Record<string, string>;
  kinds: Record<string, { name: string; ask: string; values: Value[] }>;
  causes: { id: string; name: string; stage: string; guide?: string; example?: string }[];
  orders: Record<string, string>;
  tags: Record<string, string>;
  outcomes: Record<string, { name: string; tone: string }>;
  rules: { answerable: Record<string, string | null>; expectations: Record<string, Expectation> };
}

interface Expectation {
  needed: boolean;
  plain: string | null;
}

interface LabelState {
  value: string | null;
  links: number[];
  bulk: boolean;
  disputed: boolean;
  /** Of a disputed chunk: someone marked it relevant. */
  mayBeRelevant: boolean;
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
  /** The bulk key leaves this judgement to the reviewer. */
  skipInBulk: boolean;
  /** Of a value that the reviewer set in bulk here: it holds in another run too. */
  usedByOtherRun?: boolean;
  /** In adjudication, what the reviewers chose where they differ. */
  votes?: string[] | null;
  /** Only where the owner has chosen to show verdicts. No value: the judges disagree. */
  suggested?: { source: string; value: string | null };
}

/** A row of the card. */
interface Place {
  kind: string;
  index: number;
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
  isOutsideAccess: boolean;
  showsDocument: boolean;
  gold: "passage" | "document" | "part" | null;
}

interface Claim {
  text: string;
  before: string;
  after: string;
  citations: { start: number; end: number; rows: number[] }[];
  /** Figures that no chunk has. */
  unbacked: [start: number, end: number][];
}

/** A sentence of a chunk, or of a claim, in code points. */
type Pointer = [row: number, start: number, end: number];

interface Point {
  text: string;
  importance: "vital" | "okay";
  generated?: boolean;
}

interface Evidence {
  doc_id?: string | null;
  chunk_id?: string | null;
  quote?: string;
  whole_chunk?: boolean;
  point?: string | null;
  start?: number;
  end?: number;
  before?: string;
  after?: string;
  from_run?: boolean;
}

interface Gold {
  /** Entries with equal identities are the same gold. The server decides which those are. */
  identity: string;
  evidence: Evidence;
  text: string;
  state: "missed" | "partly" | "unresolved" | "stale" | "absent" | null;
  title: string | null;
  updatedAt: string | null;
  version: string | null;
}

/** A text that quotes can be taken from. `start` is where it begins in its chunk or document. */
interface Passage {
  doc_id: string | null;
  chunk_id: string | null;
  start: number;
  text: string;
  title?: string | null;
  updated_at?: string | null;
  version?: string | null;
  retrieved?: boolean;
  hit?: [number, number] | null;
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
  gold: Gold[];
  regression: boolean;
  searchedInVain: string | null;
  isGenerated: boolean;
  claims: Claim[];
  points: Point[];
  judgements: Judgement[];
  causes: string[];
  diagnosis: { cause: string; reason: string; values: Record<string, unknown> } | null;
  note: string;
  noteCarriedFrom: string | null;
  otherNotes: string[];
  flagged: boolean;
  givenAnswerable: string | null;
  relevantElsewhere: boolean;
  mayBeRelevantElsewhere: boolean;
  outcome: string | null;
  derivedCorrectness: string | null;
}

interface Filter {
  show: "open" | "flagged" | "gold" | "all";
  split: string | null;
  ids?: string[];
  order?: string;
  field: string | null;
  value: string | null;
}

interface Upcoming {
  cards: Card[];
  finished: number;
  total: number;
}

type CardEvent = { type: string } & Record<string, unknown>;

interface OutboxEntry {
  /** The server stores each client's events in the order of their sequence numbers, each at most once. */
  client: string;
  sequence: number;
  made: number;
  event: CardEvent;
  /** The start of the question, to say what was not saved if the item is gone by then. */
  question?: string;
}

interface RefusedEntry extends OutboxEntry {
  /** An English sentence to translate, and the values for its placeholders. */
  cause: string;
  values: Record<string, unknown>;
}

type Undo = () => void;
