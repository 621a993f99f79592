import { useMutation } from '@tanstack/react-query';
import { type LucideIcon, Trash2 } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { Button } from './button.tsx';
import { Failure } from './notices.tsx';

interface DialogProps {
  readonly title: string;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    // Closing gives the focus back.
    return () => element.close();
  }, []);
  return (
    <dialog ref={dialog} className="panel" aria-label={title} onClose={onClose}>
      <div className="stack">
        <h2>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

interface QuestionProps {
  readonly action: string;
  readonly question: string;
  /** What is lost, and what stays. */
  readonly children: ReactNode;
  readonly perform: () => Promise<unknown>;
}

/** Asks before something that cannot be undone. */
export function Question({
  action,
  question,
  children,
  perform,
  onClose,
}: QuestionProps & Pick<DialogProps, 'onClose'>): ReactNode {
  const doing = useMutation({ mutationFn: perform, onSuccess: onClose });
  return (
    <Dialog title={question} onClose={onClose}>
      {children}
      {doing.error && <Failure error={doing.error} />}
      <div className="row">
        <span className="push" />
        <Button onClick={onClose}>Cancel</Button>
        <Button look="danger" busy={doing.isPending} onClick={() => doing.mutate()}>
          {action}
        </Button>
      </div>
    </Dialog>
  );
}

/** A button that asks first. */
export function Confirmed({ icon, ...question }: QuestionProps & { readonly icon: LucideIcon }): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button icon={icon} onClick={() => setAsking(true)}>
        {question.action}
      </Button>
      {asking && <Question {...question} onClose={() => setAsking(false)} />}
    </>
  );
}

export function DeleteButton({
  what,
  ...rest
}: { readonly what: string } & Pick<QuestionProps, 'children' | 'perform'>): ReactNode {
  return <Confirmed action="Delete" icon={Trash2} question={`Delete ${what}?`} {...rest} />;
}
