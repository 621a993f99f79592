import { ChevronRight } from 'lucide-react';
import { Fragment, type ReactNode, useEffect } from 'react';

interface HeadingProps {
  readonly title: string;
  /** The pages above this one. */
  readonly trail?: readonly (readonly [name: string, href: string])[];
  readonly badges?: ReactNode;
  /** What can be done here. */
  readonly children?: ReactNode;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Lochan`;
  }, [title]);
}

export function Heading({ title, trail, badges, children }: HeadingProps): ReactNode {
  useTitle(title);
  return (
    <header>
      {trail && (
        <nav className="row trail" aria-label="Trail">
          {trail.map(([name, href]) => (
            <Fragment key={href}>
              <a href={href} className="clip">
                {name}
              </a>
              <ChevronRight />
            </Fragment>
          ))}
        </nav>
      )}
      <div className="row wrap">
        <h1>{title}</h1>
        {badges}
        <div className="row push">{children}</div>
      </div>
    </header>
  );
}

interface PanelProps {
  readonly title: string;
  readonly tools?: ReactNode;
  readonly children: ReactNode;
}

export function Panel({ title, tools, children }: PanelProps): ReactNode {
  return (
    <section className="panel" aria-label={title}>
      <div className="toolbar">
        <h2>{title}</h2>
        <div className="row push">{tools}</div>
      </div>
      {children}
    </section>
  );
}

export function Figures({ figures }: { readonly figures: Readonly<Record<string, ReactNode>> }): ReactNode {
  return (
    <dl className="panel figures">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value ?? '–'}</dd>
        </div>
      ))}
    </dl>
  );
}

interface ChoiceProps<T extends string> {
  readonly label: string;
  readonly choices: Readonly<Record<T, string>>;
  readonly value: T;
  readonly onChange: (value: T) => void;
  readonly disabled?: boolean;
}

/** A few buttons of which one is pressed. */
export function Choice<T extends string>({ label, choices, value, onChange, disabled }: ChoiceProps<T>): ReactNode {
  return (
    <fieldset className="choice" aria-label={label} disabled={disabled}>
      {(Object.keys(choices) as T[]).map((choice) => (
        <button key={choice} type="button" aria-pressed={choice === value} onClick={() => onChange(choice)}>
          {choices[choice]}
        </button>
      ))}
    </fieldset>
  );
}
